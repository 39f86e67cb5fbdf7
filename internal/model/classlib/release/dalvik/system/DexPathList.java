package dalvik.system;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.zip.ZipFile;
import patchproof.Api;
import patchproof.builtin.Host;

final class DexPathList {
    private final ClassLoader definingContext;
    private Element[] dexElements;
    private IOException[] dexElementsSuppressedExceptions;
    @Api(to = 22) private File[] nativeLibraryDirectories$v19;
    @Api(from = 23) private List<File> nativeLibraryDirectories$v23;
    @Api(from = 23) private List<File> systemNativeLibraryDirectories;
    @Api(from = 23, to = 25) private Element[] nativeLibraryPathElements$v23;
    @Api(from = 26) private NativeLibraryElement[] nativeLibraryPathElements$v26;

    public DexPathList(ClassLoader definingContext, String dexPath, String libraryPath, File optimizedDirectory) {
        if (definingContext == null) {
            throw new NullPointerException("definingContext == null");
        }
        if (dexPath == null) {
            throw new NullPointerException("dexPath == null");
        }
        if (optimizedDirectory != null) {
            if (!optimizedDirectory.exists()) {
                throw new IllegalArgumentException("optimizedDirectory doesn't exist: " + optimizedDirectory);
            }
            if (!optimizedDirectory.canRead() || !optimizedDirectory.canWrite()) {
                throw new IllegalArgumentException("optimizedDirectory not readable/writable: " + optimizedDirectory);
            }
        }
        this.definingContext = definingContext;
        List<IOException> suppressed = new ArrayList<>();
        dexElements = open(split(dexPath, false), optimizedDirectory, suppressed, definingContext);
        keep(suppressed);
        setLibraryPath(libraryPath);
    }

    @Api(from = 26)
    public DexPathList(ClassLoader definingContext, ByteBuffer[] dexFiles) {
        this.definingContext = definingContext;
        List<IOException> suppressed = new ArrayList<>();
        dexElements = makeInMemoryDexElements(dexFiles, suppressed);
        keep(suppressed);
        setLibraryPath(null);
    }

    private void keep(List<IOException> suppressed) {
        if (!suppressed.isEmpty()) {
            dexElementsSuppressedExceptions = suppressed.toArray(new IOException[0]);
        }
    }

    private void setLibraryPath(String libraryPath) {
        ArrayList<File> own = split(libraryPath, true), all = new ArrayList<>(own), system = new ArrayList<>();
        system.add(new File("/system/lib"));
        all.addAll(system);
        if (Host.api() < 23) {
            nativeLibraryDirectories$v19 = all.toArray(new File[all.size()]);
            return;
        }
        nativeLibraryDirectories$v23 = own;
        systemNativeLibraryDirectories = system;
        if (Host.api() < 26) {
            nativeLibraryPathElements$v23 = folderElements(all);
        } else {
            nativeLibraryPathElements$v26 = makePathElements(all);
        }
    }

    private static ArrayList<File> split(String path, boolean foldersOnly) {
        ArrayList<File> files = new ArrayList<>();
        if (path == null) {
            return files;
        }
        for (String name : path.split(":")) {
            File file = new File(name);
            if (foldersOnly ? file.isDirectory() : Host.api() >= 23 || file.exists()) {
                files.add(file);
            }
        }
        return files;
    }

    @Api(to = 22)
    private static Element[] makeDexElements(
            ArrayList<File> files, File optimizedDirectory, ArrayList<IOException> suppressed) {
        return open(files, optimizedDirectory, suppressed, null);
    }

    @Api(from = 24)
    private static Element[] makeDexElements(
            List<File> files, File optimizedDirectory, List<IOException> suppressed, ClassLoader loader) {
        return open(files, optimizedDirectory, suppressed, loader);
    }

    @Api(from = 23)
    private static Element[] makePathElements(List<File> files, File optimizedDirectory, List<IOException> suppressed) {
        return open(files, optimizedDirectory, suppressed, null);
    }

    @Api(from = 24, to = 25)
    private static Element[] makePathElements(List<File> folders, List<IOException> suppressed, ClassLoader loader) {
        return folderElements(folders);
    }

    private static Element[] folderElements(List<File> folders) {
        Element[] elements = new Element[folders.size()];
        for (int i = 0; i < elements.length; i++) {
            elements[i] = new Element(folders.get(i), true, null, null);
        }
        return elements;
    }

    @Api(from = 26)
    private static NativeLibraryElement[] makePathElements(List<File> folders) {
        NativeLibraryElement[] elements = new NativeLibraryElement[folders.size()];
        for (int i = 0; i < elements.length; i++) {
            elements[i] = new NativeLibraryElement(folders.get(i));
        }
        return elements;
    }

    @Api(from = 26)
    private static Element[] makeInMemoryDexElements(ByteBuffer[] dexFiles, List<IOException> suppressed) {
        List<Element> elements = new ArrayList<>();
        for (ByteBuffer buffer : dexFiles) {
            try {
                elements.add(new Element(new DexFile(buffer)));
            } catch (IOException e) {
                suppressed.add(e);
            }
        }
        return elements.toArray(new Element[0]);
    }

    @Api(from = 24)
    public void addDexPath(String dexPath, File optimizedDirectory) {
        List<IOException> suppressed = new ArrayList<>();
        Element[] added = open(split(dexPath, false), optimizedDirectory, suppressed, definingContext);
        Element[] all = Arrays.copyOf(dexElements, dexElements.length + added.length);
        System.arraycopy(added, 0, all, dexElements.length, added.length);
        dexElements = all;
        if (dexElementsSuppressedExceptions != null) {
            Collections.addAll(suppressed, dexElementsSuppressedExceptions);
        }
        keep(suppressed);
    }

    /** A file that cannot be opened is never an exception: an archive stays on the path for its resources. */
    private static Element[] open(
            List<File> files, File optimizedDirectory, List<IOException> suppressed, ClassLoader loader) {
        Element[] elements = new Element[files.size()];
        int count = 0, api = Host.api();
        for (int i = 0; i < elements.length; i++) {
            File file = files.get(i);
            String name = file.getName();
            boolean raw = name.endsWith(".dex");
            if (api < 21 ? !(raw || name.endsWith(".apk") || name.endsWith(".jar") || name.endsWith(".zip"))
                         : !file.isFile()) {
                if (file.isDirectory()) {
                    elements[count++] = new Element(file, true, null, null);
                } else {
                    Host.log('W', "System",
                            (api < 21 ? "Unknown file type for: " : "ClassLoader referenced unknown path: ") + file);
                }
                continue;
            }
            DexFile dex = null;
            try {
                String output = optimizedDirectory == null ? null : optimizedPathFor(file, optimizedDirectory);
                dex = new DexFile(file.getPath(), output, loader, elements);
            } catch (IOException e) {
                if (raw) {
                    Host.log('E', "System", "Unable to load dex file: " + file + "\n" + e);
                }
                if (!raw || api >= 24) {
                    suppressed.add(e);
                }
            }
            if (!raw || dex != null) {
                elements[count++] = new Element(api < 23 ? file : new File(""), false, raw ? null : file, dex);
            }
        }
        return count == elements.length ? elements : Arrays.copyOf(elements, count);
    }

    @Api(to = 23)
    private static DexFile loadDexFile(File file, File optimizedDirectory) throws IOException {
        return DexFile.loadDex(
                file.getPath(), optimizedDirectory == null ? null : optimizedPathFor(file, optimizedDirectory), 0);
    }

    private static String optimizedPathFor(File file, File optimizedDirectory) {
        String name = file.getName();
        int dot = name.lastIndexOf('.');
        return new File(optimizedDirectory, (dot < 0 ? name : name.substring(0, dot)).concat(".dex")).getPath();
    }

    public Class<?> findClass(String name, List<Throwable> suppressed) {
        for (Element element : dexElements) {
            Class<?> found = element.find(name, definingContext, suppressed);
            if (found != null) {
                return found;
            }
        }
        if (dexElementsSuppressedExceptions != null) {
            Collections.addAll(suppressed, dexElementsSuppressedExceptions);
        }
        return null;
    }

    public URL findResource(String name) {
        Enumeration<URL> all = findResources(name);
        return all.hasMoreElements() ? all.nextElement() : null;
    }

    public Enumeration<URL> findResources(String name) {
        List<URL> all = new ArrayList<>();
        for (Element element : dexElements) {
            URL found = element.findResource(name);
            if (found != null) {
                all.add(found);
            }
        }
        return Collections.enumeration(all);
    }

    public String findLibrary(String name) {
        for (File folder : libraryFolders()) {
            File library = new File(folder, System.mapLibraryName(name));
            if (library.canRead()) {
                return library.getPath();
            }
        }
        return null;
    }

    private File[] libraryFolders() {
        if (Host.api() < 23) {
            return nativeLibraryDirectories$v19;
        }
        File[] folders =
                new File[Host.api() < 26 ? nativeLibraryPathElements$v23.length : nativeLibraryPathElements$v26.length];
        for (int i = 0; i < folders.length; i++) {
            folders[i] = Host.api() < 26 ? nativeLibraryPathElements$v23[i].folder()
                                         : nativeLibraryPathElements$v26[i].folder();
        }
        return folders;
    }

    public String toString() {
        return "DexPathList[" + Arrays.toString(dexElements)
                + ",nativeLibraryDirectories=" + Arrays.toString(libraryFolders()) + "]";
    }

    static class Element {
        @Api(to = 22) private File file;
        @Api(from = 23, to = 25) private File dir;
        @Api(to = 25) private boolean isDirectory;
        @Api(to = 25) private File zip;
        @Api(from = 26) private File path;
        private final DexFile dexFile;

        public Element(File dir, boolean isDirectory, File zip, DexFile dexFile) {
            this.dexFile = dexFile;
            if (Host.api() >= 26) {
                path = isDirectory ? dir : zip;
                return;
            }
            if (Host.api() < 23) {
                file = dir;
            } else {
                this.dir = dir;
            }
            this.isDirectory = isDirectory;
            this.zip = zip;
        }

        @Api(from = 26)
        public Element(DexFile dexFile, File zip) {
            this(null, false, zip, dexFile);
        }

        @Api(from = 26)
        public Element(DexFile dexFile) {
            this(dexFile, null);
        }

        @Api(from = 26)
        public Element(File path) {
            this(null, path);
        }

        Class<?> find(String name, ClassLoader loader, List<Throwable> suppressed) {
            return dexFile == null ? null : dexFile.loadClassBinaryName(name, loader, suppressed);
        }

        File folder() {
            if (Host.api() >= 26) {
                return path != null && path.isDirectory() ? path : null;
            }
            return !isDirectory ? null : Host.api() < 23 ? file : dir;
        }

        private File archive() { return Host.api() >= 26 ? path : zip; }

        public URL findResource(String name) {
            try {
                if (folder() != null) {
                    return new File(folder(), name).exists() ? new URL("file:" + new File(folder(), name)) : null;
                }
                return archive() == null || new ZipFile(archive()).getEntry(name) == null
                        ? null
                        : new URL("jar:file:" + archive() + "!/" + name);
            } catch (IOException e) {
                return null;
            }
        }

        public String toString() {
            if (folder() != null) {
                return "directory \"" + folder() + "\"";
            }
            return archive() != null ? "zip file \"" + archive() + "\"" : "dex file \"" + dexFile + "\"";
        }
    }

    @Api(from = 26)
    static class NativeLibraryElement {
        private final File path;

        public NativeLibraryElement(File path) { this.path = path; }

        File folder() { return path; }

        public String toString() { return "directory \"" + path + "\""; }
    }
}
