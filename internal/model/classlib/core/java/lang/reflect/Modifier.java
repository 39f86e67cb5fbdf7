package java.lang.reflect;

public class Modifier {
    public static final int PUBLIC = 1, PRIVATE = 2, PROTECTED = 4, STATIC = 8, FINAL = 0x10, SYNCHRONIZED = 0x20;
    public static final int VOLATILE = 0x40, TRANSIENT = 0x80, NATIVE = 0x100, INTERFACE = 0x200, ABSTRACT = 0x400,
                            STRICT = 0x800;

    public static boolean isPublic(int flags) { return (flags & PUBLIC) != 0; }

    public static boolean isPrivate(int flags) { return (flags & PRIVATE) != 0; }

    public static boolean isProtected(int flags) { return (flags & PROTECTED) != 0; }

    public static boolean isStatic(int flags) { return (flags & STATIC) != 0; }

    public static boolean isFinal(int flags) { return (flags & FINAL) != 0; }

    public static boolean isSynchronized(int flags) { return (flags & SYNCHRONIZED) != 0; }

    public static boolean isVolatile(int flags) { return (flags & VOLATILE) != 0; }

    public static boolean isTransient(int flags) { return (flags & TRANSIENT) != 0; }

    public static boolean isNative(int flags) { return (flags & NATIVE) != 0; }

    public static boolean isInterface(int flags) { return (flags & INTERFACE) != 0; }

    public static boolean isAbstract(int flags) { return (flags & ABSTRACT) != 0; }

    public static boolean isStrict(int flags) { return (flags & STRICT) != 0; }

    public static String toString(int flags) {
        int[] order = {PUBLIC, PROTECTED, PRIVATE, ABSTRACT, STATIC, FINAL, TRANSIENT, VOLATILE, SYNCHRONIZED, NATIVE,
                STRICT, INTERFACE};
        String[] words =
                "public protected private abstract static final transient volatile synchronized native strictfp interface"
                        .split(" ");
        StringBuilder out = new StringBuilder();
        for (int i = 0; i < order.length; i++) {
            if ((flags & order[i]) != 0) {
                out.append(words[i]).append(' ');
            }
        }
        return out.toString().trim();
    }
}
