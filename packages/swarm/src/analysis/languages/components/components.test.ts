// Vue and Svelte: what their markup uses, and what a change to a component breaks.
import { describe, expect, it } from "vitest";
import { openParser } from "../../../files/open-parser.ts";
import { breaksOf } from "../../impact/fixtures/breaks.ts";
import { dedent, parse, resolveProject } from "../../resolve/fixtures/project.ts";
import { insertInto, replaceWithin, rewriteConstruct } from "../../rewrite/index.ts";
import { editingOf } from "../index.ts";

const parser = await openParser();
const linesOf = async (files) => (await breaksOf(files)).lines;
const vue = (script, template = "", attributes = ' setup lang="ts"') =>
  `<script${attributes}>\n${script}\n</script>\n<template><div>\n${template}\n</div></template>\n`;
const svelte = (script, markup = "") => `<script lang="ts">\n${script}\n</script>\n${markup}\n`;
const HELPERS = { "src/lib/helpers.ts": "export function one(a: string) {}\nexport function two(a: string) {}\n" };

describe("Vue", () => {
  const CARD = 'import UserCard from "@/UserCard.vue";';

  it("finds the constructs of both scripts at their places in the file", async () => {
    const text =
      "<template>\n  <p>é {{ a }}</p>\n</template>\n<script>export function é() {}</script>\n<script setup>\nconst b = () => 1\n// last\n</script>\n";
    const { constructs, errors } = await parser.parse("A.vue", text);
    expect(errors).toBe(0);
    expect(
      constructs.slice(1).map((each) => [text.slice(each.start, each.end), each.startLine, each.startColumn]),
    ).toEqual([
      ["export function é() {}", 4, 8],
      ["const b = () => 1", 6, 0],
    ]);
  });

  it.each([
    ["{{ one(1) < 2 }}", true],
    ['<p :title="one(1)" />', true],
    ['<p @click="a = 1; one(1)" />', true],
    ['<p :[one(1)]="1" />', true],
    ['<p v-for="one in one(1)" />', true],
    ['<p v-for="({ one }, at) of list" :key="one(1)">{{ one(1) }}</p>', false],
    ['<p v-for="one in list" />{{ one(1) }}', true],
    ['<List #default="{ one }">{{ one(1) }}</List>', false],
    ['<List v-slot="{ one }" :a="one(1)"></List>', true],
    ['<p v-pre>{{ one(1) }}</p><!-- {{ one(1) }} --><p title="one(1)" />', false],
  ])("sees a call in %s: %s", async (template, isSeen) => {
    const { calls } = await resolveProject({
      ...HELPERS,
      "src/A.vue": vue('import { one } from "@/lib/helpers";', template),
    });
    expect(calls("src/A.vue")).toEqual(isSeen ? ["call src/lib/helpers.ts::one"] : []);
  });

  it("has its file change with the markup and the style, but not with their layout", async () => {
    const hashOf = async (text) => (await parse("A.vue", text)).constructs[0].ownHash;
    const hash = await hashOf('<template><p :a="b+1">Hi</p></template><style>p{top:1px}</style>');
    expect(await hashOf('<template>\n <p\n :a="b + 1">\nHi\n</p>\n</template>\n<style>p { top: 1px }</style>')).toBe(
      hash,
    );
    expect(await hashOf('<template><p :a="b+1">Ho</p></template><style>p{top:1px}</style>')).not.toBe(hash);
    expect(await hashOf('<template><p :a="b+1">Hi</p></template><style>p{top:-1px}</style>')).not.toBe(hash);
  });

  it("links tags to components, however they are imported and spelled", async () => {
    const { calls } = await resolveProject({
      "src/UserCard.vue": "<template><p /></template>",
      "src/chart/index.vue": "<template><p /></template>",
      "src/index.ts": 'export { default as Card } from "./UserCard.vue";',
      "src/A.vue": vue(
        'import * as ui from ".";\nconst BigChart = defineAsyncComponent(() => import("./chart"));',
        "<ui.Card /><big-chart />",
      ),
      "src/B.vue": vue(`${CARD}\nexport default { components: { Other: UserCard } }`, "<other />", ""),
    });
    const both = ["call src/UserCard.vue", "call src/chart/index.vue"];
    expect([calls("src/A.vue"), calls("src/B.vue")]).toEqual([both, both.slice(0, 1)]);
  });

  it.each([
    "defineProps<{ a?: 1«|; size: number» }>()",
    "defineProps({ a: String«|, size: { type: Number, required: true }» })",
    "interface Props extends Library { a?: 1«|; size: number» }\ndefineProps<Props>()",
    'import type { Props } from "./types";\ndefineProps<Props & { b?: 1 }>()',
    "withDefaults(defineProps<{ size: number }>(), { «size: 1|» })",
    "const { size« = 1|» } = defineProps<{ size: number }>()",
    '«|defineModel("size", { required: true })»',
  ])("breaks the tags that lack a prop which is now required: %s", async (script) => {
    const tags = [
      '<user-card class="a" />',
      '<UserCard :size="1" />',
      '<UserCard v-bind="all" />',
      '<UserCard v-model:size="a" />',
    ];
    const lines = await linesOf({
      "src/types.ts": "export interface Props { a?: 1«|; size: number» }",
      "src/UserCard.vue": vue(script),
      "src/A.vue": vue(CARD, tags.join("\n")),
      "src/Root.vue": `<script setup>${CARD}</script><template><UserCard /></template>`,
    });
    expect(lines).toEqual([
      "src/A.vue:5:2 <UserCard> needs the prop size",
      "src/Root.vue:1:73? <UserCard> needs the prop size",
    ]);
  });

  it("follows a renamed prop into tags and its own component, and takes a removed one for a guess", async () => {
    const lines = await linesOf({
      "src/UserCard.vue": vue(
        "const props = defineProps<{ «userName|fullName»: string; b?: 1; «age?: number|» }>();\nconst { userName: a } = toRefs(props);",
        "{{ userName }}",
      ),
      "src/A.vue": vue(CARD, '<UserCard user-name="a" id="b"\n:age="1" />'),
    });
    const renamed = "userName was renamed to fullName in src/UserCard.vue";
    expect(lines).toEqual([
      `src/A.vue:5:11 ${renamed}`,
      "src/A.vue:6:2? age was removed from src/UserCard.vue",
      `src/UserCard.vue:3:9 ${renamed}`,
      `src/UserCard.vue:6:4 ${renamed}`,
    ]);
  });

  it("sees the template lose a variable or a function of its script", async () => {
    const lines = await linesOf({
      "A.vue": vue(
        "const «count|total» = ref(0);\n«function save() {}|»",
        '<p @click="save">{{ count }} {{ $t("a") }}</p>',
      ),
    });
    expect(lines).toEqual(["A.vue:6:12 save was removed from A.vue", "A.vue:6:21 count was renamed to total in A.vue"]);
  });

  it("makes the parts of the options members of `this` and of the template", async () => {
    const script = `export default {
      props: { «size|width»: Number },
      data() { return { «count|total»: 0 } },
      computed: { finder() { return (id) => id + this.size } },
      watch: { a: { handler() { this.count = this.save(1) } } },
      methods: { save(a«|, b») {}, reset() {} },
    }`;
    const lines = await linesOf({
      "A.vue": vue(script, '{{ count }} «|{{ finder(1) }} <p @click="reset($event)" />»', ""),
    });
    expect(lines).toEqual([
      "A.vue:5:55 size was renamed to width in A.vue",
      "A.vue:6:38 count was renamed to total in A.vue",
      "A.vue:6:51 save(a) is now save(a, b)",
      "A.vue:11:4 count was renamed to total in A.vue",
      "A.vue:11:40? the call does not fit reset()",
    ]);
  });

  it.each([
    ["nuxt", "app/components/base/user/UserCard.vue", "base-user-card"],
    ["nuxt", "components/user/card/index.vue", "LazyUserCard"],
    ["unplugin-vue-components", "src/components/base/UserCard.vue", "UserCard"],
  ])("finds a component that %s imports: %s", async (tool, path, tag) => {
    const files = { [path]: vue("defineProps<{ «|size: number» }>()"), "pages/a.vue": vue("", `<${tag} />`) };
    const manifest = JSON.stringify({ devDependencies: { [tool]: "1" } });
    expect(await linesOf({ ...files, "package.json": manifest })).toEqual([
      expect.stringMatching(/^pages\/a.vue:5:2 <\w+> needs the prop size$/),
    ]);
    expect(await linesOf(files)).toEqual([]);
  });

  it("needs no import for the router's components", async () => {
    const script = '«import { RouterLink } from "vue-router";|»';
    expect(await linesOf({ "A.vue": vue(script, "<RouterLink /><router-link />") })).toEqual([]);
  });

  it("does not count on an import that a build step may supply", async () => {
    const lines = await linesOf({
      "package.json": '{ "devDependencies": { "nuxt": "4" } }',
      "src/UserCard.vue": vue(""),
      "src/A.vue": vue(`«import { ref } from "vue"; ${CARD}|»\nref(1);`, "<UserCard />"),
    });
    expect(lines).toEqual([expect.stringMatching(/^src\/A.vue:6:2\? /)]);
  });

  it.each([
    ['<template lang="pug">\np {{ a }}\n</template>', 0, 1],
    ["<template>\n<p>{{ a </p></template>", 1, 2],
    ["<template>\n\n<div></template>", 1, 3],
  ])("names what it cannot read in %j", async (text, errors, firstErrorLine) => {
    expect(await parser.parse("A.vue", text)).toMatchObject({ errors, firstErrorLine });
  });

  it("keeps the neighbours of a half-typed function", async () => {
    const { constructs } = await parse("A.vue", vue("function a() {\n  if (x {\n}\nfunction b() {\n}", "{{ b() }}"));
    expect(constructs.slice(1).map(({ name, startLine, endLine }) => [name, startLine, endLine])).toEqual([
      ["a", 2, 4],
      ["b", 5, 6],
    ]);
  });
});

describe("Svelte", () => {
  const CARD = 'import Card from "$lib/Card.svelte";';

  it.each([
    ['<p title="a {one("}")} b"></p>', true],
    ["<p use:one(1)></p>{#if a}{:else if one(1)}{/if}", true],
    ["{#each one(1) as one}{/each}", true],
    ["{#each list as { one }, at (one(1))}{one(1)}{/each}", false],
    ["{#each list as one}{:else}{one(1)}{/each}", true],
    ["{#await a then one}{one(1)}{:catch one}{one(1)}{/await}", false],
    ["{#if a}{@const one = b}{one(1)}{/if}", false],
    ["{#snippet row(one: F)}{one(1)}{/snippet}{@render row(2)}", false],
    ["<List let:one>{one(1)}</List>", false],
    ["<List let:one></List>{@html one(1)}", true],
  ])("sees a call in %s: %s", async (markup, isSeen) => {
    const { calls, files } = await resolveProject({
      ...HELPERS,
      "src/A.svelte": svelte('import { one } from "$lib/helpers";', markup),
    });
    expect(files.get("src/A.svelte").errors).toBe(0);
    expect(calls("src/A.svelte")).toEqual(isSeen ? ["call src/lib/helpers.ts::one"] : []);
  });

  it.each([
    "export let a = 1;«|export let size: number;»",
    "export let size« = 1|»;",
    "let { a }: { a?: 1«|; size: number» } = $props();",
    "type Props = Library & { a?: 1«|; size: number» };\nlet { a, ...rest }: Props = $props();",
  ])("breaks the tags that lack a prop which is now required: %s", async (script) => {
    const tags = [
      "<Card />",
      "<Card {size} />",
      "<Card bind:size />",
      "<Card {...all} />",
      "<Card>{#snippet size()}{/snippet}</Card>",
    ];
    const lines = await linesOf({
      "src/lib/Card.svelte": svelte(script),
      "src/A.svelte": svelte(CARD, tags.join("\n")),
    });
    expect(lines).toEqual(["src/A.svelte:4:2 <Card> needs the prop size"]);
  });

  it("only guesses that an untyped prop without a default is required", async () => {
    const lines = await linesOf({
      "src/lib/Card.svelte": "<script>export let a = 1;«| export let size;»</script>",
      "src/A.svelte": svelte(CARD, "<Card />"),
    });
    expect(lines).toEqual(["src/A.svelte:4:2? <Card> needs the prop size"]);
  });

  it("takes what a tag holds for its children", async () => {
    const lines = await linesOf({
      "src/lib/Card.svelte": svelte("let all: { «|children: Snippet» } = $props();"),
      "src/A.svelte": svelte(CARD, "<Card>Hi</Card><Card><p></p></Card>\n<Card> </Card>"),
    });
    expect(lines).toEqual(["src/A.svelte:5:2 <Card> needs the prop children"]);
  });

  it.each([
    ["let { «a, |»b } = $props();", ""],
    ["let { «a, |»...rest } = $props();", "?"],
    ["«export let a = 1;|» $$restProps;", "?"],
  ])("is sure of a removed prop only if nothing else takes it: %s", async (script, doubt) => {
    const lines = await linesOf({ "src/lib/Card.svelte": svelte(script), "src/A.svelte": svelte(CARD, "<Card a />") });
    expect(lines).toEqual([`src/A.svelte:4:7${doubt} a was removed from src/lib/Card.svelte`]);
  });

  it("follows stores and reactive declarations", async () => {
    const lines = await linesOf({
      "A.svelte": svelte("const «user|person» = writable();\n$: «sum|total» = 1 + 2;", "{$user} {sum}"),
    });
    expect(lines).toEqual([
      "A.svelte:5:2 user was renamed to person in A.svelte",
      "A.svelte:5:10 sum was renamed to total in A.svelte",
    ]);
  });
});

describe("edits", () => {
  /** `«old|new»` in the text is all that the edit may change. */
  async function check(path, marked, name, edit, given) {
    const [text, expected] = ["$1", "$2"].map((side) => dedent(marked).replace(/«(.*?)\|(.*?)»/gs, side));
    const parsed = await parser.parse(path, text);
    const index = parsed.constructs.findIndex(({ qualifiedName }) => qualifiedName === name);
    const result = await edit({ parser, editing: await editingOf(path), path, text, parsed, index, ...given });
    expect(result.refusal ?? result.text).toBe(expected);
  }

  it("rewrites a method of the options", () =>
    check(
      "A.vue",
      vue("export default {\n  methods: {\n    save(«|a») {\n      go()\n    },\n  },\n}", "", ""),
      "default.methods.save",
      rewriteConstruct,
      { source: "save(a) {\n  go()\n}" },
    ));

  it("edits the markup", () =>
    check("A.svelte", "<p>\n\t«Hi|{#if a}\n\t\tHo\n\t{/if}»\n</p>\n", "", replaceWithin, {
      oldText: "Hi",
      newText: "{#if a}\n\tHo\n{/if}",
    }));

  it("refuses markup that is left open", async () => {
    const text = vue("", "<p>Hi</p>");
    const target = {
      parser,
      editing: await editingOf("A.vue"),
      path: "A.vue",
      text,
      parsed: await parser.parse("A.vue", text),
      index: 0,
    };
    expect(await replaceWithin({ ...target, oldText: "Hi", newText: "<b>Hi" })).toHaveProperty("refusal");
  });

  it.each([
    [
      "A.svelte",
      '<script>\n\timport a from "a";«|\n\timport b from "b";»\n\tlet c;«|\n\n\tfunction extra() {\n\t\tb();\n\t}»\n</script>\n<p></p>\n',
    ],
    [
      "A.vue",
      '<script>\nimport z from "z";\n</script>\n<script setup>«|\nimport b from "b";\n»\nlet c;«|\n\nfunction extra() {\n  b();\n}»\n</script>\n',
    ],
    [
      "A.vue",
      '«|<script setup>\nimport b from "b";\n\nfunction extra() {\n  b();\n}\n</script>\n\n»<template>\n  <p />\n</template>\n',
    ],
  ])("adds an import and a definition to the script of %s", (path, marked) =>
    check(path, marked, "", insertInto, { source: 'import b from "b";\nfunction extra() {\n  b();\n}' }),
  );
});
