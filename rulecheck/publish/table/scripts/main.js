// Makes the two elements known to the page.

import { PlayElement } from "./play.js";
import { StepsElement } from "./stepper.js";

if (!customElements.get("rulecheck-play")) {
  customElements.define("rulecheck-play", PlayElement);
  customElements.define("rulecheck-steps", StepsElement);
}
