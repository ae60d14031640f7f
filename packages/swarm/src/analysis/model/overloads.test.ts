import { expect, it } from "vitest";
import { chooseOverloads, familyOf, overloadOf } from "./overloads.ts";

it("spells an overload's types with nothing that splits a name", () => {
  const types = ["java.util.Map<String, List<a.B>>", "String ...", "const std::string &", "unsigned  int"];
  expect(overloadOf(types)).toBe("Map,String[],const string&,unsigned int");
});

it("takes only an overload's brackets off a name", () => {
  expect(familyOf({ name: "add", qualifiedName: "Box.add(int)#2" })).toBe("Box.add");
  expect(familyOf({ name: "operator()", qualifiedName: "Box.operator()(int)" })).toBe("Box.operator()");
  expect(familyOf({ name: "calls f(x)", qualifiedName: "a box.calls f(x)" })).toBe("a box.calls f(x)");
});

it("chooses by count and by the types that are known, and leaves a tie where they do not tell", () => {
  const all = ["", "int", "Item", "Item,int"].map((overload) => ({
    shape: { overload, parameters: (overload.match(/\w+/g) ?? []).map((name) => ({ name })) },
  }));
  const chosen = (count, types) => chooseOverloads(all, { count, types, hash: 0 }).map(({ shape }) => shape.overload);
  expect([chosen(0), chosen(1, ["Item"]), chosen(1), chosen(3)]).toEqual([[""], ["Item"], ["int", "Item"], []]);
});
