import type { ComponentType } from "preact";
import logo from "./logo.svg";
import { hash } from "./state/address";
import { type Loaded, loaded } from "./state/graph";
import { MODEL_VIEW } from "./state/model-files";
import { BackendBadge } from "./ui/backend-badge";
import { FileDrop } from "./ui/file-drop";
import { GraphBar } from "./ui/graph-bar";
import { CloudView } from "./views/cloud/view";
import { ManyRoundsView, processUsesWeights } from "./views/many-rounds/view";
import { ModelView } from "./views/model/view";
import { OneRoundView, ruleUsesWeights } from "./views/one-round/view";
import { RaceView } from "./views/race/view";
import { TrainingView } from "./views/training/view";
import { modelUsesWeights, YourModelView } from "./views/your-model/view";

interface View {
  hash: string;
  title: string;
  /** A view has one of these two, as it draws on the current graph or on data of its own. */
  OnGraph?: ComponentType<{ loaded: Loaded }>;
  OnItsOwn?: ComponentType;
  usesWeights?(): boolean;
}

const VIEWS: [View, ...View[]] = [
  { hash: "#one-round", title: "One round", OnGraph: OneRoundView, usesWeights: ruleUsesWeights },
  { hash: "#many-rounds", title: "Many rounds", OnGraph: ManyRoundsView, usesWeights: processUsesWeights },
  { hash: "#training", title: "Live training", OnGraph: TrainingView },
  { hash: MODEL_VIEW, title: "Your model", OnGraph: YourModelView, usesWeights: modelUsesWeights },
  { hash: "#model", title: "A trained model", OnItsOwn: ModelView },
  { hash: "#cloud", title: "Point cloud", OnItsOwn: CloudView },
  { hash: "#race", title: "Race", OnItsOwn: RaceView },
];

export function App() {
  const view = VIEWS.find((each) => each.hash === hash.value) ?? VIEWS[0];
  return (
    <>
      <header class="masthead">
        <h1>
          <img src={logo} alt="" width={28} height={28} />
          strew <span>message passing, made visible</span>
        </h1>
        <BackendBadge />
        <nav aria-label="Views">
          {VIEWS.map((each) => (
            <a key={each.hash} href={each.hash} aria-current={each === view ? "page" : undefined}>
              {each.title}
            </a>
          ))}
        </nav>
      </header>
      <GraphBar idle={!view.OnGraph} usesWeights={view.usesWeights?.() ?? false} />
      <main>
        {/* The key gives each new graph a fresh view, with no result left from the last. */}
        {view.OnGraph && loaded.value && <view.OnGraph key={loaded.value.id} loaded={loaded.value} />}
        {view.OnItsOwn && <view.OnItsOwn />}
      </main>
      <footer>
        Drop a graph (CSV, Matrix Market, JSON, GraphML, GEXF) or an ONNX model anywhere on this page; it stays in your
        browser. To compute the same yourself, see strew's README.
      </footer>
      <FileDrop />
    </>
  );
}
