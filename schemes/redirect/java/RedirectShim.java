package patchproof.loader;

/**
 * Sets the field that the guard at the start of each method looks at. The last write to a class
 * wins, so one that a later patch leaves out keeps the earlier code until the process ends.
 */
public class RedirectShim extends HotShim {
    @Override
    void install(ClassLoader patch, String[][] index) throws ReflectiveOperationException {
        for (String[] line : index) {
            patch.loadClass(line[0]).getDeclaredField("$redirect").set(null, patch.loadClass(line[1]).newInstance());
        }
    }
}
