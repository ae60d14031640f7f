import type { Syntax } from "./syntax.ts";

/** One thing that an import statement brings in. */
export interface Binding {
  module: string;
  /** As it is written in a list of names, such as `a as b`. Empty where the statement has no list. */
  item: string;
  /** The name that it binds, if any. */
  local: string;
  /** A statement that imports only this. */
  statement: string;
}

export function bindingsOf(statement: string, syntax: Syntax): Binding[] {
  const code = statement
    .replace(/(?:^|\s)(?:#|\/\/).*/g, "")
    .replace(/\\\n/g, " ")
    .trim();
  const found = READERS[syntax.name](syntax.name === "go" ? code : code.replace(/\s+/g, " "));
  return found.length > 0 ? found : [{ module: code, item: "", local: "", statement: code }];
}

const READERS: Record<Syntax["name"], (code: string) => Binding[]> = {
  python(code) {
    const [, module, list = ""] = /^(?:from (\S+) )?import ?\(?([^)]*)/.exec(code) ?? [];
    return items(list).map((item) =>
      module
        ? { module, item, local: lastWord(item), statement: `from ${module} import ${item}` }
        : {
            module: item.split(" ")[0] ?? "",
            item: "",
            local: /\.\w+$/.test(item) ? "" : lastWord(item),
            statement: `import ${item}`,
          },
    );
  },
  script(code) {
    const module = /["']([^"']+)["']/.exec(code)?.[1] ?? "";
    const [, head, before = "", list, tail] =
      /^(import type|import|const|let|var) ?([^{"'=]*?),? ?(?:\{([^}]*)\})? ?((?:from|=) ?["'r].*)$/.exec(code) ?? [];
    if (!head) return [{ module, item: "", local: "", statement: code }];
    const whole = items(before).map((name) => ({
      module,
      item: "",
      local: lastWord(name),
      statement: `${head} ${name} ${tail}`,
    }));
    const named = items(list ?? "").map((item) => ({
      module,
      item,
      local: lastWord(item),
      statement: `${head} { ${item} } ${tail}`,
    }));
    return [...whole, ...named];
  },
  go(code) {
    return [...code.replace(/^import/, "").matchAll(/(?:([\w.]+) +)?"([^"]+)"/g)].map(([spec, alias, module = ""]) => ({
      module,
      item: "",
      local: alias === "_" || alias === "." ? "" : (alias ?? lastWord(module.replace(/[/.]v\d+$/, ""))),
      statement: `import ${spec}`,
    }));
  },
  rust(code) {
    const [, head, tree = ""] = /^(.*?\buse) (.*?);?$/.exec(code) ?? [];
    return (head ? usePaths(tree) : []).map((path) => ({
      module: path,
      item: "",
      local: lastWord(path).replace(/^_$/, ""),
      statement: `${head} ${path};`,
    }));
  },
  lua(code) {
    const [, local = "", module] = /^local (\w+).*?["']([^"']+)/.exec(code) ?? [];
    return module ? [{ module, item: "", local, statement: code }] : [];
  },
};

/** `a::{b, c::{self, d}}` is `a::b`, `a::c` and `a::c::d`. */
function usePaths(tree: string): string[] {
  const group = /([\w:]*)\{([^{}]*)\}/;
  let flat = tree;
  while (group.test(flat)) {
    flat = flat.replace(group, (_, prefix: string, list: string) =>
      items(list)
        .map((item) => prefix + item)
        .join(","),
    );
  }
  return items(flat).map((path) => path.replace(/::self\b/, ""));
}

function items(list: string): string[] {
  return list.split(",").flatMap((item) => item.trim() || []);
}

function lastWord(text: string): string {
  return /[\w$]+$/.exec(text)?.[0] ?? "";
}
