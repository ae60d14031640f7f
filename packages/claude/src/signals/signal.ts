export interface Signal {
  type: string;
  /** Trimmed, or null when there is none. */
  payload: string | null;
}

export interface SignalError {
  code: "SIGNAL_MALFORMED" | "SIGNAL_UNKNOWN_TYPE" | "SIGNAL_MISSING_PAYLOAD" | "SIGNAL_INVALID_PAYLOAD";
  /** The tag as it was written. One that is too long or never closed is cut short. */
  raw: string;
}

export interface SignalType {
  payload: "none" | "optional" | "required";
  validate?: (payload: string) => boolean;
}

export interface SignalOptions {
  /** Types of the caller's own, by name, beside the built-in ones. */
  types?: Record<string, SignalType>;
}

export const OPEN_TAG = "<axiom>";
export const CLOSE_TAG = "</axiom>";

const BUILT_IN: Record<string, SignalType> = {
  COMPLETE: { payload: "none" },
  BLOCKED: { payload: "required" },
  PENDING: { payload: "required" },
  PROGRESS: { payload: "required", validate: (payload) => /^\d+$/.test(payload) && Number(payload) <= 100 },
  RESOLVED: { payload: "none" },
  DISCOVERY_LOCAL: { payload: "required" },
  DISCOVERY_GLOBAL: { payload: "required" },
};

export function signalTypes({ types }: SignalOptions): ReadonlyMap<string, SignalType> {
  return new Map(Object.entries({ ...BUILT_IN, ...types }));
}

/** Reads one whole tag. */
export function readTag(raw: string, types: ReadonlyMap<string, SignalType>): Signal | SignalError {
  const body = raw.slice(OPEN_TAG.length, -CLOSE_TAG.length);
  const colon = body.indexOf(":");
  const type = (colon < 0 ? body : body.slice(0, colon)).trim();
  const payload = (colon < 0 ? "" : body.slice(colon + 1)).trim() || null;
  const rule = types.get(type);
  if (!rule) return { code: /^[\w.-]+$/.test(type) ? "SIGNAL_UNKNOWN_TYPE" : "SIGNAL_MALFORMED", raw };
  if (payload === null)
    return rule.payload === "required" ? { code: "SIGNAL_MISSING_PAYLOAD", raw } : { type, payload };
  const isValid = rule.payload !== "none" && (rule.validate?.(payload) ?? true);
  return isValid ? { type, payload } : { code: "SIGNAL_INVALID_PAYLOAD", raw };
}
