package patchproof.mutation;

/** The parameters of one mutant. The host replaces each placeholder. */
final class Settings {
    private Settings() {}

    /** Returns false in a control, which has the same decorator with the flaw turned off. */
    static boolean isFlawed() {
        return "true".equals("{flawed}");
    }

    static String getSoundShimName() {
        return "{shim}";
    }

    static String[] listAppClasses() {
        return "{classes}".split(" ");
    }
}
