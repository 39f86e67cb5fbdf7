package patchproof.builtin;

/** What the class library asks of the built-in runtime. */
public final class Host {
    /** The number of garbage collections that the app has requested. */
    public static int collectionCount;

    private Host() {}

    public static native int api();
    /** Ends the process as one that needs what the model does not have. It never returns. */
    public static native Error lacks(String name);
    public static native void log(char priority, String tag, String message);
    /** Returns null if the boot class path has no such class. */
    public static native Class<?> bootClass(String name);
    /** The names and values, in turn, of the properties that the process started with. */
    public static native String[] properties();
    /** The names and values, in turn, of the environment. */
    public static native String[] environment();
    /** A null value removes the variable. */
    public static native void setenv(String name, String value);
    /** Throws unless count elements from offset lie inside an array of that length. */
    public static native void checkRange(int length, int offset, int count);
    /** The single-word Wang/Jenkins hash function. */
    public static native int mixHash(int hash);
}
