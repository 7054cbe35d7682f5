// An adapter for an engine in Java 11 or later. Copy it, and put your own engine into `moves`.
//
//     rulespec oracle export classic --lang java -o Rules.java
//     javac Rules.java template.java
//     rulespec conform classic -- java -cp . Adapter

import java.io.*;
import java.util.*;
import java.util.regex.*;
import java.util.stream.*;

class Adapter {
  // Set your engine to the position, and play each legal move on a copy of it.
  //
  // A piece's number is its progress: 0 in the yard, 1 on its own start field, and so on into the
  // goal. `counters` has the rest of the position, such as "misses".
  // Return {"from": 5, "to": 8, "next": {"pieces": ..., "turn": ...}} for each move, with null
  // twice for a forced pass, and no moves if the game is over.
  static List<Object> moves(int[][] pieces, int turn, Map<String, int[]> counters, int[] roll) {
    var position = new Rules.Position(pieces, turn); // Rules stands in for your engine
    position.counters.putAll(counters);
    position.pending = counters.getOrDefault("pending", new int[0]);
    var moves = new ArrayList<Object>();
    for (var move : Rules.moves(position, roll)) {
      var next = object("pieces", move.next.pieces, "turn", move.next.turn);
      // These may be left out, and are compared if they are there.
      move.next.counters.forEach((name, n) -> next.put(name, n.length == 1 ? (Object) n[0] : n));
      next.put("winner", orNull(move.next.winner));
      next.put("pending", move.next.pending);
      moves.add(object("from", orNull(move.from), "to", orNull(move.to), "uses", move.uses, "next", next));
    }
    return moves;
  }

  static Integer orNull(int number) {
    return number < 0 ? null : number;
  }

  public static void main(String[] arguments) throws IOException {
    var answers = System.out;
    System.setOut(System.err); // what your engine prints must not mix with the answers
    var requests = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = requests.readLine()) != null; answers.flush()) {
      try {
        answers.println(json(object("moves", answer((Map<?, ?>) read(tokens(line))))));
      } catch (Exception | AssertionError | StackOverflowError error) {
        answers.println(json(object("error", error.toString())));
      }
    }
  }

  static List<Object> answer(Map<?, ?> request) {
    var position = (Map<?, ?>) request.get("position");
    var rows = (List<?>) position.remove("pieces");
    int turn = (Integer) position.remove("turn");
    var counters = new HashMap<String, int[]>();
    position.forEach((name, value) -> counters.put((String) name, ints(value)));
    int[][] pieces = rows.stream().map(Adapter::ints).toArray(int[][]::new);
    return moves(pieces, turn, counters, ints(request.get("roll")));
  }

  // As much JSON as the protocol needs. If your project has a library for it, use that.

  static final Pattern TOKEN = Pattern.compile("\"(?:[^\"\\\\]|\\\\.)*+\"|[-\\w.]+|[\\[\\]{}]");

  static Deque<String> tokens(String text) {
    var found = TOKEN.matcher(text).results().map(MatchResult::group);
    return found.collect(Collectors.toCollection(ArrayDeque::new));
  }

  static Object read(Deque<String> tokens) {
    String token = tokens.pop();
    if (token.startsWith("\"")) return token.substring(1, token.length() - 1);
    if (!"[{".contains(token)) return token.equals("null") ? null : Integer.valueOf(token);
    var items = new ArrayList<Object>();
    while (!"]}".contains(tokens.element())) items.add(read(tokens));
    return tokens.pop().equals("]") ? items : object(items.toArray());
  }

  static Map<Object, Object> object(Object... keysAndValues) {
    var object = new LinkedHashMap<Object, Object>();
    for (int i = 0; i < keysAndValues.length; i += 2) object.put(keysAndValues[i], keysAndValues[i + 1]);
    return object;
  }

  static int[] ints(Object value) {
    if (value instanceof List) return ((List<?>) value).stream().mapToInt(n -> (Integer) n).toArray();
    return value == null ? new int[0] : new int[] {(Integer) value};
  }

  static String json(Object value) {
    if (value instanceof int[]) return Arrays.toString((int[]) value);
    if (value instanceof Object[]) return json(Arrays.asList((Object[]) value));
    if (value instanceof Collection)
      return ((Collection<?>) value).stream().map(Adapter::json).collect(Collectors.joining(",", "[", "]"));
    if (value instanceof Map)
      return ((Map<?, ?>) value).entrySet().stream()
          .map(entry -> json(entry.getKey()) + ":" + json(entry.getValue()))
          .collect(Collectors.joining(",", "{", "}"));
    if (!(value instanceof String)) return String.valueOf(value);
    return ((String) value).chars()
        .mapToObj(c -> c < ' ' || c > '~' || c == '"' || c == '\\' ? String.format("\\u%04x", c) : "" + (char) c)
        .collect(Collectors.joining("", "\"", "\""));
  }
}
