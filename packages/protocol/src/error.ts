/**
 * A failure that the user can act on. Its message names the cause and what to do, and is shown without a stack trace.
 * Programs branch on `code`, a snake_case word that also crosses the wire as the error's `data.code`.
 */
export class RemoraError extends Error {
  override readonly name = "RemoraError";
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a RemoraError or of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  if (typeof error !== "object" || error === null || !("code" in error)) return undefined;
  return typeof error.code === "string" ? error.code : undefined;
}
