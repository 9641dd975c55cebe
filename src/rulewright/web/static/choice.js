// A game's players, setup and parameters, as the lobby and the balance panel let them be chosen.
import { addressOf, formInAddress } from "./address.js";
import { capital, h, seatColour, toast } from "./kit.js";
import { api, button, chooseFile, field, select } from "./shell.js";

const LARGEST_SETUP = 64 << 10;

export function playerFields(about, players, humans, changed) {
  const names = [...(humans ? ["human"] : []), ...Object.keys(about.bots)];
  return about.seats.map((seat, place) => {
    const tell = () => (players[place] === "human" ? "Someone at this screen." : about.bots[players[place]]);
    const note = h("small", tell());
    const chosen = (name) => {
      players[place] = name;
      note.textContent = tell();
      changed?.(place, name);
    };
    const label = [h("i.dot", { style: { "--seat": seatColour(place) } }), capital(seat)];
    return field(label, select(capital(seat), names, players[place], chosen), note);
  });
}

export class Choice {
  /** `drawn` is called whenever the game has been described afresh, and `changed` when the user has chosen anew. */
  constructor(game, { humans, drawn, changed = () => {} }) {
    Object.assign(this, { humans, drawn, changed, form: formInAddress(game), more: {}, asked: 0 });
  }

  remember() {
    history.replaceState(null, "", addressOf(location.pathname.split("/")[1], this.form, this.more));
  }

  /** Asks what the game is like with these changes, and takes them if the server does. Typed values stay as they are. */
  async describe(changes = {}) {
    const number = ++this.asked;
    const about = await api("game", { ...this.form, ...changes, seed: null, lenient: true });
    Object.assign(this.form, changes);
    if (number !== this.asked && !Object.keys(changes).length) return;
    const known = (name) => (name === "human" ? this.humans : Object.hasOwn(about.bots, name));
    const usual = about.players.map((name, seat) => (this.humans && seat === 0 ? "human" : name));
    this.form.players = usual.map((name, seat) => (known(this.form.players[seat]) ? this.form.players[seat] : name));
    this.about = about;
    this.drawn();
  }

  async change(changes) {
    await this.describe(changes);
    this.remember();
    this.changed();
  }

  /** For a list to choose from: on a refusal, says why and puts the list back. */
  attempt(changes) {
    return this.change(changes).catch((error) => {
      this.drawn();
      toast(error.message);
    });
  }

  fields() {
    const { about, form } = this;
    const uploaded = form.upload != null;
    const setups = [["", uploaded ? form.upload_name : "the usual one"], ...about.setups];
    const upload = async (file) => {
      if (file.size > LARGEST_SETUP) throw new Error(`${file.name} is larger than the limit of 64 KiB.`);
      await this.change({ setup: null, upload: await file.text(), upload_name: file.name }).catch((error) => {
        throw new Error(`${file.name}: ${error.message.replace(/^The setup: /, "")}`);
      });
    };
    const presets = [["", "none"], ...Object.keys(about.presets)];
    const seated = (place, name) => {
      this.form.players[place] = name;
      this.remember();
      this.attempt({});
    };
    return [
      playerFields(about, form.players, this.humans, seated),
      h(
        ".with-button",
        field("Setup", select("Setup", setups, form.setup ?? "", (setup) => this.attempt({ setup: setup || null, upload: null }))),
        uploaded
          ? button(".square", "close", "Put the setup file away", () => this.change({ upload: null }), { title: "Put the setup file away" })
          : button(".square", "upload", "Open a setup file", () => chooseFile(".toml", upload), { title: "Open a setup file" }),
      ),
      presets.length > 1 && field("Preset", select("Preset", presets, form.preset ?? "", (preset) => this.attempt({ preset: preset || null }))),
    ];
  }
}

export const ruleBook = (book) => book.map(([heading, paragraphs]) => h("section.rule", h("h3", heading), paragraphs.map((text) => h("p", text))));
