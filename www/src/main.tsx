import { render } from "preact";
import { App } from "./app";
import { backendInAddress, chooseBackend } from "./state/engine";
import { load } from "./state/graph";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/graph.css";
import "./styles/views.css";
import "./styles/preview.css";
import "./styles/training.css";
import "./styles/cloud.css";
import "./styles/layout.css";

void chooseBackend(backendInAddress());
void load("florence");
render(<App />, document.getElementById("app") as HTMLElement);
