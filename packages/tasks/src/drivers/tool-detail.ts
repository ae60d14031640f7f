/** What a person needs to see of a tool's input: its command, its file, or else all of it. */
export function toolDetail(input: unknown, worktree: string): string {
  const fields = new Map(Object.entries(input ?? {}));
  const file = fields.get("file_path");
  if (typeof file === "string") return file.startsWith(`${worktree}/`) ? file.slice(worktree.length + 1) : file;
  const main = ["command", "url", "pattern", "query"]
    .map((key) => fields.get(key))
    .find((value) => typeof value === "string");
  return main ?? JSON.stringify(input);
}
