import { signal } from "@preact/signals";
import logo from "./logo.svg";
import { loaded } from "./state/graph";
import { BackendBadge } from "./ui/backend-badge";
import { FileDrop } from "./ui/file-drop";
import { GraphBar } from "./ui/graph-bar";
import { CloudView } from "./views/cloud/view";
import { ManyRoundsView } from "./views/many-rounds/view";
import { ModelView } from "./views/model/view";
import { OneRoundView } from "./views/one-round/view";
import { RaceView } from "./views/race/view";
import { TrainingView } from "./views/training/view";

const VIEWS = [
  // The key gives each new graph a fresh view, with no node picked from the last.
  {
    hash: "#one-round",
    title: "One round",
    draw: () => loaded.value && <OneRoundView key={loaded.value.id} loaded={loaded.value} />,
  },
  {
    hash: "#many-rounds",
    title: "Many rounds",
    draw: () => loaded.value && <ManyRoundsView key={loaded.value.id} loaded={loaded.value} />,
  },
  {
    hash: "#training",
    title: "Live training",
    draw: () => loaded.value && <TrainingView key={loaded.value.id} loaded={loaded.value} />,
  },
  { hash: "#model", title: "A trained model", draw: () => <ModelView /> },
  { hash: "#cloud", title: "Point cloud", draw: () => <CloudView /> },
  { hash: "#race", title: "Race", draw: () => <RaceView /> },
] as const;

const hash = signal(location.hash);
window.addEventListener("hashchange", () => {
  hash.value = location.hash;
});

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
      <GraphBar idle={VIEWS.indexOf(view) >= 3} />
      <main>{view.draw()}</main>
      <footer>
        Drop an edge list, an adjacency matrix, or a Matrix Market, JSON, GraphML or GEXF file anywhere on this page; it
        stays in your browser. To compute the same in your own project, see strew's README.
      </footer>
      <FileDrop />
    </>
  );
}
