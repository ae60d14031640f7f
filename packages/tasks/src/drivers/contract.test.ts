import { describe } from "vitest";
import { claude, driverContract, scripted } from "../fixtures/driver-contract.ts";

describe("Claude Code", () => driverContract(claude));
describe("an ACP agent", () => driverContract(scripted));
