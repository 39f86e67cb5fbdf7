/** Runs into the limit that its argument names. It exits with 3 if it caught an error. */
public class Limits {
    static int recurse(int n) { return recurse(n + 1) + 1; }

    public static void main(String[] args) {
        try {
            switch (args[0]) {
                case "loop":
                    while (true) {}
                case "stack":
                    recurse(0);
                    break;
                case "heap":
                    for (Object[] list = null; ; ) list = new Object[] {list, new byte[1 << 16]};
                case "garbage":
                    for (int n = 0; n < 1000; n++) args = new String[1 << 13];
                    break;
                case "lacks":
                    new android.webkit.WebView(null);
                    break;
                case "sleep":
                    Thread.sleep(3600 * 1000);
            }
        } catch (Throwable caught) {
            System.exit(3);
        }
    }
}
