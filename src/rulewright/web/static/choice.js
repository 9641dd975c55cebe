// A game's players, setup and parameters, as the lobby and the balance panel let them be chosen.
import { capital, h, seatColour } from "./kit.js";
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
      changed?.();
    };
    const label = [h("i.dot", { style: { "--seat": seatColour(place) } }), capital(seat)];
    return field(label, select(capital(seat), names, players[place], chosen), note);
  });
}

export class Choice {
  /** `changed` is called once the game has been described afresh. */
  constructor(game, humans, changed) {
    Object.assign(this, { humans, changed, form: { game, players: [], set: {} } });
  }

  /** Takes a change only if the server accepts it. */
  async change(changes = {}) {
    const form = { ...this.form, ...changes };
    const about = await api("game", { ...form, players: [] });
    const usual = about.players.map((name, seat) => (this.humans && seat === 0 ? "human" : name));
    this.form = { ...form, players: usual.map((name, seat) => form.players[seat] ?? name) };
    this.about = about;
    this.changed();
  }

  /** For a control: on a refusal, says why and puts the control back. */
  attempt(changes, refused) {
    return this.change(changes).catch((error) => {
      this.changed();
      refused(error.message);
    });
  }

  setupFields(refused) {
    const { about, form } = this;
    const uploaded = form.upload != null;
    const setups = [["", uploaded ? this.uploadName : "the usual one"], ...about.setups];
    const upload = async (file) => {
      if (file.size > LARGEST_SETUP) throw new Error(`${file.name} is larger than the limit of 64 KiB.`);
      const text = await file.text();
      const previous = this.uploadName;
      this.uploadName = file.name;
      await this.change({ setup: null, upload: text }).catch((error) => {
        this.uploadName = previous;
        throw new Error(`${file.name}: ${error.message.replace(/^The setup: /, "")}`);
      });
    };
    const presets = [["", "none"], ...Object.keys(about.presets)];
    return [
      h(
        ".with-button",
        field("Setup", select("Setup", setups, form.setup ?? "", (setup) => this.attempt({ setup: setup || null, upload: null }, refused))),
        uploaded
          ? button(".square", "close", "Put the setup file away", () => this.change({ upload: null }), { title: "Put the setup file away" })
          : button(".square", "upload", "Open a setup file", () => chooseFile(".toml", upload), { title: "Open a setup file" }),
      ),
      presets.length > 1 &&
        field("Preset", select("Preset", presets, form.preset ?? "", (preset) => this.attempt({ preset: preset || null }, refused))),
    ];
  }
}

/** A search box that hides the elements whose text lacks its words. */
export function finder(label, elements) {
  const oninput = ({ target }) => {
    const words = target.value.toLowerCase().split(/\s+/);
    for (const element of elements()) element.hidden = !words.every((word) => element.textContent.toLowerCase().includes(word));
  };
  const box = h("input", { type: "search", placeholder: label, "aria-label": label, "data-key": label, oninput });
  box.apply = () => oninput({ target: box });
  return box;
}

/** Rules under the class that they are written in: `Rage.Drains` under Rage. */
export function ruleBook(rules) {
  const groups = Map.groupBy(Object.entries(rules), ([name]) => name.split(".")[0]);
  return [...groups].map(([group, members]) =>
    h("section.rule", h("h3", group.replace(/([a-z])([A-Z])/g, "$1 $2")), members.map(([name, sentence]) => h("p", { title: name }, sentence))),
  );
}
