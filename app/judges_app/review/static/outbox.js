// Carries the card's actions to the server, one at a time, and across a broken connection or a restart.

const MOST_RESENDS = 3;

export class Outbox {
  /** The action whose receipt has yet to come. */
  awaited = null;
  /** The connection broke while it was awaited. */
  wasCutOff = false;
  /** Hands an action to Streamlit, which gives the card a new function for that with every rerun. */
  send;
  #resends = 0;
  #connection = new MutationObserver(() => this.#followConnection());

  constructor() {
    // Streamlit disables its buttons while it has no connection.
    if (reconnectButton()) this.#connection.observe(reconnectButton(), { attributeFilter: ["disabled"] });
  }

  close() {
    this.#connection.disconnect();
  }

  post(action) {
    this.awaited = { ...action, id: newId() };
    this.wasCutOff = Boolean(reconnectButton()?.disabled);
    this.#resends = 0;
    this.send(this.awaited);
  }

  refresh(rater) {
    if (!this.awaited) this.send({ kind: "refresh", rater, id: newId() });
  }

  /** What a rerun with this receipt means for the awaited action: it is "answered", "lost", or still "awaited". */
  hear(receipt) {
    const { awaited } = this;
    if (awaited && receipt?.action !== awaited.id) {
      // A receipt for something that set out earlier knows nothing of this action.
      if (receipt?.action) return "awaited";
      // The store keeps a label once however often it is sent, but a second undo would take back another.
      if (awaited.kind === "save" && this.#resends < MOST_RESENDS) {
        this.#resends += 1;
        // Streamlit drops a value that is set while it is still handing over the data.
        setTimeout(() => this.send(awaited));
        return "awaited";
      }
    }
    this.awaited = null;
    return awaited && receipt?.action !== awaited.id ? "lost" : "answered";
  }

  #followConnection() {
    if (reconnectButton()?.disabled) this.wasCutOff = true;
    else reconnectButton()?.click();
  }
}

/** It runs the whole page again, which a restarted server needs before it listens to the card. */
const reconnectButton = () => document.querySelector(".st-key-reconnect button");

const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
