// Finds the signals in an agent's text. The one in a code span is only a quotation.
import { parseSignals } from "@remora/claude";

const text = "I will say `<axiom>COMPLETE</axiom>` later. <axiom>BLOCKED:needs node < 20</axiom>";
for (const { type, payload } of parseSignals(text).signals) console.log(`${type}: ${payload}`);
