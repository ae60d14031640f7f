import { groupBy } from "../identity/likeness.ts";
import type { CodeAgent } from "../model/code-agent.ts";
import { familyOf, fullNameOf } from "../model/overloads.ts";

type Recogniser = (before: CodeAgent, now: CodeAgent) => boolean;

/**
 * Says whether a construct of the older text is beyond doubt one of the newer. Identity takes its best guess, which is
 * right for notes and mail. An edit must not be placed by a guess.
 */
export function createRecogniser(older: CodeAgent[], newer: CodeAgent[]): Recogniser {
  const counter = (keyOf: (agent: CodeAgent) => string | number) => {
    const [before, after] = [groupBy(older, keyOf), groupBy(newer, keyOf)];
    return (agent: CodeAgent) => ({
      before: before.get(keyOf(agent))?.length ?? 0,
      after: after.get(keyOf(agent))?.length ?? 0,
    });
  };
  const withName = counter(plainName);
  const withFullName = counter(fullNameOf);
  const withBody = counter(({ bodyHash }) => bodyHash);
  const withHead = counter((agent) => `${plainName(agent)} ${agent.signature}`);
  const withNameAndBody = counter((agent) => `${plainName(agent)} ${agent.bodyHash}`);
  const isOnly = ({ before, after }: { before: number; after: number }): boolean => before === 1 && after === 1;

  const recognises: Recogniser = (before, now) => {
    if (before.type === "file") return true;
    if (
      before.shape?.overload !== undefined &&
      fullNameOf(before) === fullNameOf(now) &&
      isOnly(withFullName(before))
    ) {
      return before.bodyHash === now.bodyHash || withBody(before).after < withBody(before).before;
    }
    const hasSameBody = before.bodyHash === now.bodyHash;
    if (plainName(before) !== plainName(now)) {
      return (hasSameBody && isOnly(withBody(before))) || followsRenamedParent(before, now);
    }
    // Its old body has turned up under another name, so the name may have gone to a wrapper or a replacement.
    if (!hasSameBody && withBody(before).after >= withBody(before).before) return false;
    const namesakes = withName(before);
    if (isOnly(namesakes)) return true;
    if (namesakes.after > namesakes.before) return false;
    if (hasSameBody && isOnly(withNameAndBody(before))) return true;
    if (before.signature === now.signature && isOnly(withHead(before))) return true;
    // Nothing tells these namesakes apart but their order.
    return hasSameBody && namesakes.after === namesakes.before && before.qualifiedName === now.qualifiedName;
  };

  function followsRenamedParent(before: CodeAgent, now: CodeAgent): boolean {
    if (before.name !== now.name || before.parentId !== now.parentId) return false;
    const [from, to] = [older, newer].map((agents) => agents.find(({ id }) => id === before.parentId));
    if (!from || !to || from.type === "file") return false;
    return withName(before).before === 1 && withName(now).after === 1 && recognises(from, to);
  }

  return recognises;
}

/** Without the `#2` or the types that tell namesakes apart. */
function plainName(agent: CodeAgent): string {
  return familyOf(agent).replace(/#\d+(?=\.|$)/g, "");
}
