import "../calendar/element.js";
import { watchLinkToken } from "../shared/link-token.js";
import "./home.css";

const calendar = document.querySelector("daybit-calendar")!;
const parameters = new URLSearchParams(location.search);

calendar.lang = parameters.get("lang") ?? navigator.language;
calendar.program = parameters.get("program") ?? "";
watchLinkToken((token) => (calendar.token = token));
