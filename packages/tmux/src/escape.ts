/** For text in an option that the bar reads as `#{@option}`: only styles are interpreted there. */
export function escapeForOption(text: string): string {
  return oneLine(text).replaceAll("#", "##");
}

/** For the output of `#(script)`, which is expanded first. Expansion halves a run of `#`, unless `[` follows it. */
export function escapeForScript(text: string): string {
  return oneLine(text).replace(
    /(#+)(\[?)/g,
    (_, run: string, bracket: string) => run.repeat(bracket ? 2 : 4) + bracket,
  );
}

/** For `display-message`, which also passes its text to strftime. */
export function escapeForMessage(text: string): string {
  return escapeForScript(text).replaceAll("%", "%%");
}

/** An argument that ends in `;` would end the command. */
export function escapeArgument(argument: string): string {
  return argument.replace(/;$/, "\\;");
}

function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/gu, "?");
}
