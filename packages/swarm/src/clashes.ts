// Like check.ts, this entry is not published and loads no SQLite.
export { findClashes } from "./files/find-clashes.ts";
