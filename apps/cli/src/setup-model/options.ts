import { type Command, Option } from "commander";

export interface ModelOptions {
  backend?: "local" | "claude" | "openai";
  url?: string;
  model?: string;
  keyEnv?: string;
  llamaServer?: string;
  yes?: boolean;
  /** False after `--no-check`. */
  check?: boolean;
}

const EXAMPLES = `
Examples:
  remora setup model
  remora setup model --backend local --yes
  remora setup model --backend claude --model haiku
  remora setup model --url localhost:11434 --model qwen3:4b
  remora setup model --url https://api.openai.com/v1 --model gpt-4.1-mini --key-env OPENAI_API_KEY`;

export function addModelOptions(command: Command): Command {
  return command
    .addOption(new Option("--backend <name>", "what runs the model").choices(["local", "claude", "openai"]))
    .option("--url <address>", "an OpenAI-compatible server, such as vLLM or Ollama")
    .option("--model <name>", "the model's name; for local, a .gguf file or owner/repository:quant on Hugging Face")
    .option("--key-env <variable>", "the environment variable that holds the server's key")
    .option("--llama-server <path>", "llama.cpp's server, if it is not on the PATH")
    .option("-y, --yes", "download the local model without asking")
    .option("--no-check", "save the choice without trying it")
    .addHelpText("after", EXAMPLES);
}
