/** A server's log of its own work. Fields and messages name things by number, and hold no address or secret. */
export type Journal = Record<"debug" | "info" | "warn" | "error", (fields: object, message: string) => void>;
