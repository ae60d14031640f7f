import { bridgePi, type PiApi } from "@remora/bridges";
import { placeOfAgent } from "./place.ts";

export default function remora(pi: PiApi): void {
  bridgePi(pi, placeOfAgent(process.cwd()));
}
