import { render } from "preact";
import { App } from "./app";
import { followAddress } from "./state/address";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/graph.css";
import "./styles/views.css";
import "./styles/preview.css";
import "./styles/training.css";
import "./styles/cloud.css";
import "./styles/your-model.css";
import "./styles/layout.css";

followAddress();
render(<App />, document.getElementById("app") as HTMLElement);
