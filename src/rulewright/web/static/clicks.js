// One click is one action, on every screen. The second half of a double click or tap would land on whatever the first
// has put there, such as the other player's move, so it is dropped. A control that may repeat has `data-repeats`.
const [DOUBLE_TAP_MS, DOUBLE_TAP_PIXELS, BURST_MS] = [350, 30, 700];
const EXEMPT = "input, label, select, [data-repeats]";

let [touching, last] = [false, null];

function isRepeat({ detail, timeStamp, clientX, clientY }) {
  const since = timeStamp - (last?.timeStamp ?? -Infinity);
  if (touching && detail) return since < DOUBLE_TAP_MS && Math.hypot(clientX - last.clientX, clientY - last.clientY) < DOUBLE_TAP_PIXELS;
  return detail === 2 || (detail > 2 && since < BURST_MS);
}

function drop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

const exempt = (event) => event.target.closest?.(EXEMPT);
const early = (type, listener) => window.addEventListener(type, listener, { capture: true });

early("pointerdown", (event) => (touching = event.pointerType === "touch"));
early("click", (event) => (!exempt(event) && isRepeat(event) ? drop(event) : (last = event)));
early("keydown", (event) => event.repeat && event.key === "Enter" && !exempt(event) && drop(event));
