import java.lang.ref.WeakReference;
import java.util.HashMap;

/** Limitations NAME does something whose result the model may not know, or that differs between releases. */
public class Limitations {
    public static void main(String[] args) {
        System.out.println(compute(args[0]));
    }

    private static Object compute(String name) {
        switch (name) {
            case "rounding":
                return String.format("%.2f %.2f %.0f", 2.345, 2.355, 0.5);
            case "weak-reference":
                WeakReference<Object> reference = new WeakReference<>(new Object());
                System.gc();
                return reference.get();
            case "members":
                return HashMap.class.getDeclaredFields().length;
            case "library-message":
                return hasMessage("x", "Invalid");
            default:
                return hasMessage(null, "own message");
        }
    }

    private static boolean hasMessage(String numeral, String part) {
        try {
            if (numeral == null) {
                throw new NumberFormatException("own message");
            }
            return Integer.parseInt(numeral) < 0;
        } catch (NumberFormatException e) {
            return e.getMessage().contains(part);
        }
    }
}
