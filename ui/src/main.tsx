import { render } from "preact";
import { App } from "./app/App";
import { followLink } from "./app/location";
import { dropRepeats } from "./lib/repeats";
import "./styles/index.css";

dropRepeats();
document.addEventListener("click", followLink);
render(<App />, document.body);
