import { Argument, type Command } from "commander";

/** What may follow one path of subcommands, such as `tasks log`. */
interface Choices {
  path: string;
  commands: string[];
  words: string[];
}

const SHELLS = { bash, zsh, fish };

/** Adds `completion`, whose scripts are made from the program's own commands and so never fall behind them. */
export function addCompletionCommand(program: Command): void {
  const name = program.name();
  program
    .command("completion")
    .description("Print a script that completes commands and flags")
    .addArgument(new Argument("<shell>").choices(Object.keys(SHELLS)))
    .addHelpText(
      "after",
      `\nExamples:\n  eval "$(${name} completion bash)"    # in ~/.bashrc\n  eval "$(${name} completion zsh)"     # in ~/.zshrc, after compinit\n` +
        `  ${name} completion fish > ~/.config/fish/completions/${name}.fish`,
    )
    .action((shell: keyof typeof SHELLS) => void process.stdout.write(SHELLS[shell](name, choicesOf(program, ""))));
}

function choicesOf(command: Command, path: string): Choices[] {
  const help = command.createHelp();
  const children = help.visibleCommands(command);
  const commands = children.map((child) => child.name());
  const values = command.registeredArguments.flatMap((argument) => argument.argChoices ?? []);
  const flags = help.visibleOptions(command).flatMap((option) => option.long ?? []);
  const own = { path, commands, words: [...commands, ...values, ...flags] };
  return [own, ...children.flatMap((child) => choicesOf(child, `${path}/${child.name()}`))];
}

/** The part that bash and zsh share: it sets `choices` from the words typed so far. */
function chooser(all: Choices[], typed: string): string {
  const paths = all.map(({ path }) => path).filter(Boolean);
  return `  local at="" word choices
  for word in ${typed}; do
    case "$at/$word" in ${paths.join("|")}) at="$at/$word" ;; esac
  done
  case "$at" in
${all.map(({ path, words }) => `    "${path}") choices="${words.join(" ")}" ;;`).join("\n")}
  esac`;
}

function bash(name: string, all: Choices[]): string {
  const handler = `_${name.replaceAll("-", "_")}`;
  return `${handler}() {
${chooser(all, `"\${COMP_WORDS[@]:1:COMP_CWORD-1}"`)}
  COMPREPLY=($(compgen -W "$choices" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F ${handler} ${name}
`;
}

function zsh(name: string, all: Choices[]): string {
  const handler = `_${name.replaceAll("-", "_")}`;
  return `${handler}() {
${chooser(all, `"\${(@)words[2,CURRENT-1]}"`)}
  compadd -- \${=choices} || _files
}
compdef ${handler} ${name}
`;
}

function fish(name: string, all: Choices[]): string {
  const lines = all.map(({ path, commands, words }) => {
    const seen = path
      .split("/")
      .slice(1)
      .map((part) => `__fish_seen_subcommand_from ${part}`);
    const condition = [
      ...seen,
      ...(commands.length > 0 ? [`not __fish_seen_subcommand_from ${commands.join(" ")}`] : []),
    ];
    const options = words.map((word) => (word.startsWith("--") ? `-l ${word.slice(2)}` : "")).filter(Boolean);
    const values = words.filter((word) => !word.startsWith("--")).join(" ");
    const start = `complete -c ${name} -n '${condition.join("; and ")}'`;
    return `${start} ${options.join(" ")}\n${values ? `${start} -f -a '${values}'\n` : ""}`;
  });
  return lines.join("");
}
