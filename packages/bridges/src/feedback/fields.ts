// The feedback hook starts at every tool call, and loading zod would take as long as all the rest of it.

export function fieldOf(value: unknown, name: string): unknown {
  return typeof value === "object" && value !== null ? Reflect.get(value, name) : undefined;
}

/** The first of these fields that holds a text. */
export function textOf(value: unknown, ...names: string[]): string | undefined {
  return names
    .map((name) => fieldOf(value, name))
    .find((field): field is string => typeof field === "string" && field !== "");
}

export function numberOf(value: unknown, name: string): number | undefined {
  const field = fieldOf(value, name);
  return typeof field === "number" ? field : undefined;
}

export function listOf(value: unknown, name: string): unknown[] {
  const field = fieldOf(value, name);
  return Array.isArray(field) ? field : [];
}
