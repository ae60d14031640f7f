import { bridgeOpenCode } from "@remora/bridges";
import { placeOfAgent } from "./place.ts";

export async function Remora({ directory }: { directory?: string }): Promise<ReturnType<typeof bridgeOpenCode>> {
  return bridgeOpenCode(placeOfAgent(directory ?? process.cwd()));
}
