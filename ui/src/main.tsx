import { render } from "preact";
import { App } from "./app/App";
import { followLink } from "./app/location";
import "./styles/index.css";

document.addEventListener("click", followLink);
render(<App />, document.body);
