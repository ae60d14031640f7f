export { type RenderOptions, renderBar } from "./render.ts";
