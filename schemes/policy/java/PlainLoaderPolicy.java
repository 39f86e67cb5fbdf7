package patchproof.loader;

/**
 * Opens the patch in a plain DexClassLoader. From API 31 ART then loads its classes in the background, to verify
 * them, which registers the dex with that loader.
 */
public class PlainLoaderPolicy extends Policy {
    @Override
    ClassLoader open(Code code) {
        return code.openAsChild(Object.class.getClassLoader());
    }
}
