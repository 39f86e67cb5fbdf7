package patchproof.loader;

/** The table of a patch's contents, which the host writes into a class of the patch's dex. */
final class Index {
    private Index() {}

    /** Returns the words of each line. */
    static String[][] read(ClassLoader loader) throws ReflectiveOperationException {
        String text = (String) loader.loadClass("patchproof.patch.Index").getMethod("text").invoke(null);
        String[] lines = text.isEmpty() ? new String[0] : text.split("\n");
        String[][] words = new String[lines.length][];
        for (int i = 0; i < lines.length; i++) {
            words[i] = lines[i].split(" ");
        }
        return words;
    }
}
