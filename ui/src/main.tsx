import { render } from "preact";
import "./styles/index.css";

render(<h1>Drover</h1>, document.body);
