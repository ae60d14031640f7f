// A note for a model to read. Anyone who can commit can write a shared one, so it must never pass for an order.
interface Quotable {
  text: string;
  author: string;
  stale: boolean;
  shared?: boolean | undefined;
}

const MAX_AUTHOR_CHARACTERS = 30;

function noteOrigin({ author, stale, shared }: Omit<Quotable, "text">): string {
  // The name stands outside the quotes, so it may hold nothing that ends the origin or begins a quote.
  const name = [...author.replace(/[^\p{L}\p{M}\p{N}.@'_-]+/gu, " ").trim()].slice(0, MAX_AUTHOR_CHARACTERS).join("");
  return `by ${name}${shared ? ", shared in the repository" : ""}${stale ? "; stale: the code has changed since" : ""}`;
}

/** On one line, with its origin, and in quotes that its text cannot close. */
export function quoteNote(note: Quotable): string {
  return `(${noteOrigin(note)}): ${JSON.stringify(note.text)}`;
}
