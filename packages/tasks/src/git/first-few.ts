/** Paths for a message, which a long list would drown. */
export function firstFew(paths: string[]): string {
  return paths.slice(0, 5).join(", ") + (paths.length > 5 ? ` and ${paths.length - 5} more` : "");
}
