// What a visitor does. There is a test file for a phone's width, and one for a laptop's.
import { test } from "node:test";
import { addsUp } from "./adding-up.mjs";
import { keepsWork } from "./keeping.mjs";
import { useDemo } from "./page.mjs";
import { picks } from "./picking.mjs";
import { tellsTheTruth } from "./truth.mjs";
import { ownModel } from "./your-model.mjs";

export function testVisits(width) {
  const visit = useDemo();
  const at = (title, body) => test(`${title}, at ${width} px`, () => visit({ width, backend: "wasm" }, body));
  at("each view keeps its work, and the address its choices", keepsWork);
  at("what is shown or saved is what it claims to be", tellsTheTruth);
  at("a click or a key picks what it points at, in sight of the picture", picks);
  at("one round's weights follow from the numbers beside them", addsUp);
  at("a dropped model gives PyG's answers, and a bad one leaves the old", ownModel);
}
