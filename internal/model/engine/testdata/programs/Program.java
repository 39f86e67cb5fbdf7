import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.TreeMap;

/** Program CLASS FOLDER runs, in order of name, each method of the class whose name starts with "show". */
public class Program {
    /** An empty folder to write in. */
    static String folder;

    /** Prints values on one line, with arrays spelt out and in ASCII. */
    static void p(Object... values) {
        StringBuilder line = new StringBuilder();
        for (char c : Arrays.deepToString(values).toCharArray()) {
            line.append(c >= ' ' && c <= '~' ? String.valueOf(c) : "\\" + Integer.toHexString(c));
        }
        System.out.println(line);
    }

    static String name(Throwable e) { return e == null ? null : e.getClass().getName(); }

    public static void main(String[] args) throws Exception {
        folder = args[1];
        TreeMap<String, Method> methods = new TreeMap<>();
        for (Method method : Class.forName(args[0]).getDeclaredMethods()) {
            if (method.getName().startsWith("show")) {
                methods.put(method.getName(), method);
            }
        }
        for (Method method : methods.values()) {
            System.out.println("== " + method.getName());
            try {
                method.invoke(null);
            } catch (InvocationTargetException e) {
                System.out.println("! " + name(e.getCause()));
            }
        }
        System.out.flush();
        Runtime.getRuntime().halt(0);
    }
}
