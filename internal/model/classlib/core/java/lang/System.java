package java.lang;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import patchproof.builtin.Host;

public final class System {
    public static final InputStream in = new FileInputStream(FileDescriptor.in);
    public static final PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out));
    public static final PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err));
    private static Properties properties;

    private System() {}

    public static native void setIn(InputStream stream);
    public static native void setOut(PrintStream stream);
    public static native void setErr(PrintStream stream);
    public static native void arraycopy(Object from, int start, Object to, int at, int count);
    public static native long currentTimeMillis();
    public static native long nanoTime();
    public static native int identityHashCode(Object object);
    public static native String getenv(String name);
    /** Looks up a property that the process started with. Most processes never need the table. */
    private static native String initialProperty(String name);

    public static Map<String, String> getenv() {
        Map<String, String> variables = new HashMap<>();
        String[] pairs = Host.environment();
        for (int i = 0; i < pairs.length; i += 2) {
            variables.put(pairs[i], pairs[i + 1]);
        }
        return Collections.unmodifiableMap(variables);
    }

    public static Properties getProperties() {
        if (properties == null) {
            properties = new Properties(new InitialProperties());
        }
        return properties;
    }

    /** The defaults of the system properties, which become a table only when they are listed. */
    private static final class InitialProperties extends Properties {
        public String getProperty(String name) { return initialProperty(name); }

        public Set<String> stringPropertyNames() {
            Set<String> names = new HashSet<>();
            String[] pairs = Host.properties();
            for (int i = 0; i < pairs.length; i += 2) {
                names.add(pairs[i]);
            }
            return names;
        }
    }

    public static String getProperty(String name) {
        if (name.isEmpty()) {
            throw new IllegalArgumentException("name is empty");
        }
        return properties == null ? initialProperty(name) : properties.getProperty(name);
    }

    public static String getProperty(String name, String fallback) {
        String value = getProperty(name);
        return value == null ? fallback : value;
    }

    public static String setProperty(String name, String value) {
        return (String) getProperties().setProperty(name, value);
    }

    public static String clearProperty(String name) { return (String) getProperties().remove(name); }

    public static String lineSeparator() { return "\n"; }

    public static String mapLibraryName(String name) { return "lib".concat(name).concat(".so"); }

    public static SecurityManager getSecurityManager() { return null; }

    public static void exit(int status) { Runtime.getRuntime().exit(status); }

    public static void logI(String message) { Host.log('I', "System", message); }

    public static void logW(String message) { Host.log('W', "System", message); }

    public static void logE(String message) { Host.log('E', "System", message); }

    public static void gc() { Host.collectionCount++; }

    public static void runFinalization() {}

    public static void load(String path) { Runtime.getRuntime().load(path); }

    public static void loadLibrary(String name) { Runtime.getRuntime().loadLibrary(name); }
}
