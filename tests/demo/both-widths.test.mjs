// What a visitor does on a laptop, and on a phone.
import { test } from "node:test";
import { addsUp } from "./support/adding-up.mjs";
import { keepsWork } from "./support/keeping.mjs";
import { useDemo, WIDTHS } from "./support/page.mjs";
import { picks } from "./support/picking.mjs";
import { tellsTheTruth } from "./support/truth.mjs";
import { ownModel } from "./support/your-model.mjs";

const visit = useDemo();

for (const width of WIDTHS) {
  const at = (title, body) => test(`${title}, at ${width} px`, () => visit({ width, backend: "wasm" }, body));
  at("each view keeps its work, and the address its choices", keepsWork);
  at("what is shown or saved is what it claims to be", tellsTheTruth);
  at("a click or a key picks what it points at, in sight of the picture", picks);
  at("one round's weights follow from the numbers beside them", addsUp);
  at("a dropped model gives PyG's answers, and a bad one leaves the old", ownModel);
}
