import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.function.UnaryOperator;

/** A Codefest bot, for Java 17 or later. Each game gets a fresh one. What you print goes to your log. */
public class Bot {
    enum Move { ATTACK, SKILL, BLOCK }

    enum Element { NEUTRAL, FIRE, WATER, AIR, EARTH }

    final Random dice;
    final int points;

    /** Take all chance from `dice`, which is seeded for your seat in this game. */
    Bot(Fields params, int seat, Random dice) {
        this.dice = dice;
        this.points = params.number("attribute_points");
    }

    /**
     * The view has turn, hp, criticals, invulnerabilities, damage_dealt and damage_taken, and opponent_hp,
     * opponent_move, opponent_strength, opponent_vitality, opponent_intellect and opponent_luck.
     * In other games it has options, the legal actions, and a prompt that is null unless this is a question.
     */
    Map<String, Object> choose(Fields view) {
        Move move = Move.values()[dice.nextInt(3)];
        if (view.number("turn") > 1 && dice.nextBoolean()) {
            move = counter(Move.valueOf(view.text("opponent_move"))); // Guess that it will repeat itself.
        }
        String attribute = move == Move.ATTACK ? "strength" : move == Move.SKILL ? "intellect" : "vitality";
        return Map.of(
            "move", move,
            attribute, points,
            "weapon", Element.WATER,
            "armour", Element.EARTH,
            "critical", view.number("opponent_hp") < 60,
            "invulnerable", view.number("hp") < 40);
    }

    static Move counter(Move move) {
        return Move.values()[(move.ordinal() + 2) % 3];
    }

    public static void main(String[] arguments) throws Exception {
        Protocol.serve();
    }
}

// The rest speaks rulewright's protocol, for any game. There is no need to change it.

record Fields(Map<String, Object> values) {
    Object get(String name) {
        if (!values.containsKey(name)) throw new NoSuchElementException("there is no field called " + name);
        return values.get(name);
    }

    int number(String name) { return ((Number) get(name)).intValue(); }

    String text(String name) { return (String) get(name); }

    @SuppressWarnings("unchecked")
    List<Object> list(String name) { return (List<Object>) get(name); }

    @SuppressWarnings("unchecked")
    Fields object(String name) { return new Fields((Map<String, Object>) get(name)); }
}

class Protocol {
    @SuppressWarnings("unchecked")
    static void serve() throws Exception {
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var replies = new PrintStream(new FileOutputStream(FileDescriptor.out), false, StandardCharsets.UTF_8);
        System.setOut(System.err);
        UnaryOperator<Map<String, Object>> pairing = null;
        for (String line; (line = requests.readLine()) != null; ) {
            var message = (Map<String, Object>) new Json(line).value();
            if (message.get("type").equals("hello")) {
                var maker = new Reloader().loadClass("Pairing").getDeclaredConstructor();
                maker.setAccessible(true);
                pairing = (UnaryOperator<Map<String, Object>>) maker.newInstance();
            }
            replies.print(Json.write(pairing.apply(message), new StringBuilder()).append('\n'));
            replies.flush();
        }
    }
}

/** Loads this file's classes again for each pairing, so that no static field can affect the next. */
class Reloader extends ClassLoader {
    Reloader() { super(ClassLoader.getPlatformClassLoader()); }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (var file = Reloader.class.getClassLoader().getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (file == null) throw new ClassNotFoundException(name);
            byte[] code = file.readAllBytes();
            return defineClass(name, code, 0, code.length);
        } catch (IOException error) {
            throw new ClassNotFoundException(name, error);
        }
    }
}

class Pairing implements UnaryOperator<Map<String, Object>> {
    final Map<Object, Bot> bots = new HashMap<>();
    Fields params;

    @Override
    public Map<String, Object> apply(Map<String, Object> received) {
        var message = new Fields(received);
        if (message.text("type").equals("hello")) {
            params = message.object("params");
            return Map.of("reply", message.get("id"), "reusable", true);
        }
        var errors = new HashMap<Object, String>();
        var begin = message.object("begin");
        for (int row = 0; row < begin.list("game").size(); row++) {
            Object game = begin.list("game").get(row);
            var dice = new Random((Long) begin.list("seed").get(row));
            try {
                bots.put(game, new Bot(params, ((Long) begin.list("seat").get(row)).intValue(), dice));
            } catch (Exception | StackOverflowError | AssertionError | LinkageError error) {
                errors.put(game, describe(error));
            }
        }
        message.list("end").forEach(bots::remove);
        var games = message.list("games");
        var columns = message.object("view");
        var actions = new HashMap<String, List<Object>>();
        for (int row = 0; row < games.size(); row++) {
            var view = new HashMap<String, Object>();
            for (String name : columns.values().keySet()) view.put(name, columns.list(name).get(row));
            if (received.containsKey("options")) view.put("options", message.list("options").get(row));
            if (received.containsKey("prompts")) view.put("prompt", message.list("prompts").get(row));
            try {
                for (var part : bots.get(games.get(row)).choose(new Fields(view)).entrySet()) {
                    if (!actions.containsKey(part.getKey())) {
                        actions.put(part.getKey(), Arrays.asList(new Object[games.size()]));
                    }
                    actions.get(part.getKey()).set(row, part.getValue());
                }
            } catch (Exception | StackOverflowError | AssertionError | LinkageError error) {
                errors.putIfAbsent(games.get(row), describe(error));
            }
        }
        return Map.of("reply", message.get("id"), "actions", actions, "errors", errors);
    }

    static String describe(Throwable error) {
        var told = new StringBuilder(error.toString());
        Arrays.stream(error.getStackTrace())
            .takeWhile(frame -> !frame.getClassName().equals("Pairing"))
            .limit(6)
            .forEach(frame -> told.append("\n  at ").append(frame));
        return told.toString();
    }
}

/** Just enough JSON: rulewright sends it without spaces. */
class Json {
    final String text;
    int at;

    Json(String text) { this.text = text; }

    boolean takes(char expected) {
        boolean found = text.charAt(at) == expected;
        if (found) at++;
        return found;
    }

    Object value() {
        if (takes('{')) {
            var object = new HashMap<String, Object>();
            for (; !takes('}'); takes(',')) {
                String name = (String) value();
                takes(':');
                object.put(name, value());
            }
            return object;
        }
        if (takes('[')) {
            var list = new ArrayList<Object>();
            for (; !takes(']'); takes(',')) list.add(value());
            return list;
        }
        if (takes('"')) {
            var string = new StringBuilder();
            while (!takes('"')) {
                if (!takes('\\')) string.append(text.charAt(at++));
                else if (takes('u')) string.append((char) Integer.parseInt(text, at, at += 4, 16));
                else string.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at++))));
            }
            return string.toString();
        }
        int start = at;
        while (",]}".indexOf(text.charAt(at)) < 0) at++;
        String word = text.substring(start, at);
        if (word.equals("null")) return null;
        if (word.equals("true") || word.equals("false")) return word.equals("true");
        if (word.indexOf('.') >= 0 || word.indexOf('e') >= 0) return Double.valueOf(word);
        return Long.valueOf(word);
    }

    static StringBuilder write(Object value, StringBuilder out) {
        String gap = "";
        if (value instanceof Map<?, ?> object) {
            out.append('{');
            for (var entry : object.entrySet()) {
                write(entry.getValue(), write(entry.getKey().toString(), out.append(gap)).append(':'));
                gap = ",";
            }
            return out.append('}');
        }
        if (value instanceof List<?> list) {
            out.append('[');
            for (Object item : list) {
                write(item, out.append(gap));
                gap = ",";
            }
            return out.append(']');
        }
        if (value == null || value instanceof Number || value instanceof Boolean) return out.append(value);
        out.append('"');
        for (char letter : value.toString().toCharArray()) {
            if (letter < ' ' || letter == '"' || letter == '\\') out.append(String.format("\\u%04x", (int) letter));
            else out.append(letter);
        }
        return out.append('"');
    }
}
