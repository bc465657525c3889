import { render } from "preact";
import { App } from "./app/App";
import { arrive } from "./app/arrival";
import { followLink } from "./app/location";
import { dropRepeats } from "./lib/repeats";
import "./styles/index.css";

arrive();
dropRepeats();
document.addEventListener("click", followLink);
render(<App />, document.body);
