import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { modelConfigSchema } from "@remora/protocol";
import { startModelServer } from "@remora/test-kit/model-server";
import { sandbox } from "@remora/test-kit/vitest";
import { execa } from "execa";
import { expect, it } from "vitest";
import { createOpenAiBackend } from "./openai.ts";

/** A reserved name. Only this test's proxy knows the way there. */
const REMOTE = "models.invalid";

/** A model, the same behind TLS with a certificate of its own, and a proxy that leads only to those two. */
async function setUp() {
  const box = sandbox();
  const model = await startModelServer(box);
  const [key, cert] = [join(box.dir, "key.pem"), join(box.dir, "cert.pem")];
  const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=DNS:${REMOTE},IP:127.0.0.1`;
  await execa("openssl", [...request.split(" "), "-keyout", key, "-out", cert]);
  const forward = (socket, port) => {
    const onward = connect(port, "127.0.0.1").on("error", () => {});
    socket
      .on("error", () => {})
      .pipe(onward)
      .pipe(socket);
    box.defer(() => [socket.destroy(), onward.destroy()]);
  };
  const listen = async (server) => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    box.defer(() => void server.close());
    return server.address().port;
  };
  const pems = { key: readFileSync(key), cert: readFileSync(cert) };
  const tlsPort = await listen(createTlsServer(pems, (socket) => forward(socket, new URL(model.url).port)));
  const asked = [];
  const proxy = createServer(({ url }, response) => {
    asked.push(url);
    response.writeHead(502, { connection: "close" }).end();
  }).on("connect", ({ url, headers }, socket) => {
    asked.push(url);
    if (headers["proxy-authorization"] !== `Basic ${btoa("me:p@ss")}`)
      return void socket.end("HTTP/1.1 407 No\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    forward(socket, tlsPort);
  });
  const proxyHost = `127.0.0.1:${await listen(proxy)}`;
  return { model, cert, tlsPort, asked, proxyHost, proxy: `http://me:p%40ss@${proxyHost}` };
}

async function ask(base_url, env) {
  const backend = createOpenAiBackend(modelConfigSchema.parse({ base_url }), env);
  const signal = new AbortController().signal;
  for await (const event of backend.runTurn({ system: "Hi", messages: [], tools: [], maxSteps: 1, signal }))
    if (event.type === "text" || event.type === "notice") return event.text ?? event.message;
}

it("goes through the proxy, except to loopback", async () => {
  const { model, cert, tlsPort, asked, proxy } = await setUp();
  const env = { HTTPS_PROXY: proxy, http_proxy: proxy, NODE_EXTRA_CA_CERTS: cert };
  for (const url of [`https://${REMOTE}`, `https://127.0.0.1:${tlsPort}`, model.url])
    expect(await ask(`${url}/v1`, env)).toBe("Done.");
  expect(await ask(`http://${REMOTE}/v1`, env)).toContain("answered 502");
  expect(asked).toEqual([`${REMOTE}:443`, `http://${REMOTE}/v1/chat/completions`]);
});

it("names the certificate or the proxy as the cause, and never the proxy's password", async () => {
  const { tlsPort, proxy, proxyHost } = await setUp();
  const failure = (host, env) => ask(`https://${host}/v1`, env).catch(({ message }) => message);
  const untrusted = /not trusted \(self.signed certificate.*NODE_EXTRA_CA_CERTS/;
  expect(await failure(`127.0.0.1:${tlsPort}`, {})).toMatch(untrusted);
  expect(await failure(REMOTE, { https_proxy: proxy })).toMatch(untrusted);
  expect(await failure(REMOTE, { HTTPS_PROXY: `me:wrong@${proxyHost}` })).toMatch(/407.*the proxy at 127.0.0.1:\d+,/);
  expect(await failure(REMOTE, { HTTPS_PROXY: "ftp://me:secret@127.0.0.1" })).toMatch(
    /^HTTPS_PROXY is not(?!.*secret)/,
  );
  expect(await failure(`127.0.0.1:${tlsPort}`, { SSL_CERT_FILE: "/no/such.pem" })).toMatch(/SSL_CERT_FILE.*such.pem/);
});
