package patchproof.loader;

/** When a patch is compiled. This one lets the class loader do it, on the main thread, at start-up. */
public class Policy {
    /** Returns the policy that the app was built with. */
    static Policy getSelected() throws ReflectiveOperationException {
        try {
            return (Policy) Class.forName("patchproof.loader.ChosenPolicy").newInstance();
        } catch (ClassNotFoundException noneSelected) {
            return new Policy();
        }
    }

    /** Runs on the thread that has just stored a patch. */
    void onStored(Code code) {}

    /** Runs at start-up. It returns null if the patch has to wait for the next start. */
    ClassLoader open(Code code) throws Exception {
        return code.open();
    }

    /** Whether the patch that had to wait is still being compiled. */
    boolean isCompiling() {
        return false;
    }
}
