import static org.codehaus.groovy.runtime.InvokerHelper.getProperty;
import static org.codehaus.groovy.runtime.InvokerHelper.invokeConstructorOf;
import static org.codehaus.groovy.runtime.InvokerHelper.invokeMethod;
import static org.codehaus.groovy.runtime.InvokerHelper.setProperty;

import com.meituan.robust.Constants;
import com.meituan.robust.autopatch.Config;
import com.meituan.robust.patch.annotaion.Add;
import com.meituan.robust.patch.annotaion.Modify;
import groovy.json.JsonOutput;
import groovy.json.JsonSlurperClassic;
import groovy.util.XmlSlurper;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.CtField;
import javassist.CtMethod;
import javassist.bytecode.AnnotationsAttribute;
import javassist.bytecode.AttributeInfo;
import javassist.bytecode.ClassFile;
import javassist.bytecode.ConstPool;
import javassist.bytecode.annotation.Annotation;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** The base and patch hooks. They run the transforms of Robust's two Gradle plugins without Gradle. */
public class RobustHook {
    private static final String PLUGIN_PACKAGE = "robust.gradle.plugin.";

    /** A change that Robust cannot put into a patch. */
    private static class UnsupportedChangeException extends Exception {
        UnsupportedChangeException(String message) {
            super(message);
        }
    }

    /** Defines stubs of the Gradle types in the plugins' signatures. */
    private static class Plugins {
        static final Class<?> PROJECT = defineClass("org.gradle.api.Project", "java.lang.Object",
                "public java.io.File projectDir;", "public java.io.File buildDir;",
                "public java.io.File getBuildDir() { return buildDir; }");
        static final Class<?> LOGGER = defineClass("org.gradle.api.logging.Logger", "java.lang.Object",
                "public void debug(String message) {}",
                "public void warn(String message) { System.err.println(message); }");

        static {
            String transformPackage = "com.android.build.api.transform.";
            defineClass("org.gradle.api.Plugin", null);
            defineClass(transformPackage + "Transform", "java.lang.Object");
            defineClass(transformPackage + "TransformException", "java.lang.Exception");
            for (String name : List.of("Context", "TransformInput", "TransformOutputProvider",
                    "QualifiedContent$ContentType", "QualifiedContent$Scope")) {
                defineClass(transformPackage + name, null);
            }
        }

        /** Robust's transform, with its three tools run by commandRunner instead of in three more JVMs. */
        static final Class<?> AUTO_PATCH = defineClass(PLUGIN_PACKAGE + "InProcessAutoPatchTransform",
                PLUGIN_PACKAGE + "AutoPatchTransform", "public java.util.function.Consumer commandRunner;",
                "public Object executeCommand(String command) { commandRunner.accept(command); return null; }");

        /** Defines a class with the source code of members, or an interface if superclass is null. */
        static Class<?> defineClass(String name, String superclass, String... members) {
            try {
                ClassPool pool = ClassPool.getDefault();
                CtClass type = superclass == null ? pool.makeInterface(name)
                        : pool.makeClass(name, pool.get(superclass));
                if (name.endsWith(".Plugin")) {
                    type.setGenericSignature("<T:Ljava/lang/Object;>Ljava/lang/Object;");
                }
                for (String member : members) {
                    if (member.endsWith(";")) {
                        type.addField(CtField.make(member, type));
                    } else {
                        type.addMethod(CtMethod.make(member, type));
                    }
                }
                Class<?> defined = type.toClass(Config.class.getClassLoader(), null);
                type.defrost();
                return defined;
            } catch (Exception e) {
                throw new LinkageError("define " + name, e);
            }
        }
    }

    private final Map<?, ?> request;
    private final Path out;
    private final Path projectDirectory;
    private final Object project;

    private RobustHook(Map<?, ?> request) throws IOException {
        this.request = request;
        out = getPath("out");
        projectDirectory = Files.createDirectories(out.resolve("project"));
        project = invokeConstructorOf(Plugins.PROJECT, null);
        setProperty(project, "projectDir", projectDirectory.toFile());
        setProperty(project, "buildDir", projectDirectory.resolve("build").toFile());
    }

    public static void main(String[] args) throws Exception {
        Object request = new JsonSlurperClassic().parse(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        RobustHook hook = new RobustHook((Map<?, ?>) request);
        Map<String, String> response;
        try {
            response = hook.getMember("hook").equals("base") ? hook.insertGuards() : hook.buildPatch();
        } catch (UnsupportedChangeException e) {
            response = Map.of("unsupported", e.getMessage());
        }
        Files.writeString(hook.getPath("answer"), JsonOutput.toJson(response));
    }

    /** Returns the request's member at a dotted path. */
    private Object getMember(String path) {
        Object value = request;
        for (String key : path.split("\\.")) {
            value = ((Map<?, ?>) value).get(key);
        }
        return value;
    }

    private Path getPath(String member) {
        return Path.of((String) getMember(member));
    }

    /** patchproof converts the instrumented classes to dex, and renames them by the app's mapping. */
    private Map<String, String> insertGuards() throws Exception {
        Object transform = invokeConstructorOf(Class.forName(PLUGIN_PACKAGE + "RobustTransform"), null);
        setProperty(transform, "project", project);
        setProperty(transform, "robust", new XmlSlurper().parse(new File(Constants.ROBUST_XML)));
        invokeMethod(transform, "initConfig", null);
        Object[] settings = Stream.of("hotfixPackageList", "hotfixMethodList", "exceptPackageList", "exceptMethodList",
                "isHotfixMethodLevel", "isExceptMethodLevel", "isForceInsertLambda")
                .map(name -> getProperty(transform, name)).toArray();
        Object inserter = invokeConstructorOf(Class.forName(PLUGIN_PACKAGE + "asm.AsmInsertImpl"), settings);
        List<CtClass> classes = loadClasses(new ClassPool(), "base");
        invokeMethod(inserter, "insertCode", new Object[] {classes, out.resolve("classes.jar").toFile()});
        invokeMethod(transform, "writeMap2File", new Object[] {getProperty(inserter, "methodMap"), "/methodsMap"});
        Files.move(projectDirectory.resolve("build/methodsMap"), getPath("keep").resolve("methodsMap.robust"));
        return Map.of("classes", "classes.jar");
    }

    private Map<String, String> buildPatch() throws Exception {
        for (Object file : (List<?>) getMember("changed.files")) {
            throw new UnsupportedChangeException(((Map<?, ?>) file).get("name") + " has changed, and is not code");
        }
        Path inputs = Files.createDirectories(projectDirectory.resolve("robust"));
        Files.copy(Path.of(Constants.ROBUST_XML), projectDirectory.resolve(Constants.ROBUST_XML));
        Files.copy(getPath("keep").resolve("methodsMap.robust"), inputs.resolve("methodsMap.robust"));
        Path mapping = Files.copy(getPath("base.mapping"), inputs.resolve("mapping.txt"));

        Object transform = invokeConstructorOf(Plugins.AUTO_PATCH, null);
        setProperty(transform, "project", project);
        setProperty(transform, "logger", invokeConstructorOf(Plugins.LOGGER, null));
        setProperty(transform, "commandRunner", (Consumer<String>) command -> runTool(command, inputs));
        invokeMethod(transform, "initConfig", null);
        invokeMethod(transform, "copyJarToRobust", null);
        Config.supportProGuard = Files.size(mapping) > 0;
        Constants.ModifyAnnotationClass = Modify.class;
        Constants.AddAnnotationClass = Add.class;
        List<CtClass> classes = loadClasses(Config.classPool, "fixed");
        for (CtClass fixedClass : classes) {
            annotateChanges(fixedClass);
        }
        try {
            invokeMethod(transform, "autoPatch", new Object[] {classes});
        } catch (Exception e) { // the plugin has no exception class for a change that it rejects
            e.printStackTrace();
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            throw new UnsupportedChangeException("Robust's plugin failed: " + cause);
        }
        return Map.of("patch", Path.of(Config.robustGenerateDirectory, Constants.PATACH_JAR_NAME).toString());
    }

    /** Returns the app's classes of build, which is "base" or "fixed", in the order in which Robust numbers them. */
    private List<CtClass> loadClasses(ClassPool pool, String build) throws Exception {
        Path root = getPath(build + ".classes");
        pool.appendClassPath(root.toString());
        pool.appendClassPath(getPath(build + ".class_path").toString());
        pool.appendClassPath(findAndroidJar().toString());
        for (Path library : listFiles(Path.of("libs"))) {
            String name = library.getFileName().toString();
            if (name.startsWith("autopatchbase")) {
                pool.appendClassPath(library.toString());
            } else if (name.endsWith(".aar")) {
                try (FileSystem aar = FileSystems.newFileSystem(library)) {
                    Path jar = Files.copy(aar.getPath("classes.jar"), projectDirectory.resolve(name + ".jar"));
                    pool.appendClassPath(jar.toString());
                }
            }
        }
        Set<String> names = new TreeSet<>();
        for (Path file : listFiles(root)) {
            names.add(root.relativize(file).toString().replace(File.separatorChar, '.').replaceAll("\\.class$", ""));
        }
        return new ArrayList<>(Arrays.asList(pool.get(names.toArray(new String[0]))));
    }

    private static Path findAndroidJar() throws IOException {
        String jar = System.getenv("ANDROID_JAR");
        if (jar != null && !jar.isEmpty()) {
            return Path.of(jar);
        }
        try (Stream<Path> platforms = Files.list(Path.of(System.getenv("ANDROID_HOME"), "platforms"))) {
            return platforms.map(platform -> platform.resolve("android.jar")).filter(Files::exists)
                    .max(Path::compareTo).orElseThrow();
        }
    }

    private static List<Path> listFiles(Path root) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            return paths.filter(Files::isRegularFile).toList();
        }
    }

    /** Adds the annotations Modify and Add, which a user of Robust writes into the source. */
    private void annotateChanges(CtClass fixedClass) throws Exception {
        String name = fixedClass.getName();
        ClassNode before = readClass("base", name);
        ClassNode after = readClass("fixed", name);
        ConstPool constants = fixedClass.getClassFile().getConstPool();
        if (before == null) {
            fixedClass.getClassFile().addAttribute(newAnnotation(constants, Add.class));
            return;
        }
        if (!before.superName.equals(after.superName) || !before.interfaces.equals(after.interfaces)) {
            throw new UnsupportedChangeException("the supertypes of " + name + " have changed");
        }
        if (!listFields(before).containsAll(listFields(after))) {
            throw new UnsupportedChangeException(name + " has a new field");
        }
        Map<String, byte[]> oldMethods = new TreeMap<>();
        for (MethodNode method : before.methods) {
            oldMethods.put(method.name + method.desc, encodeMethod(method));
        }
        for (MethodNode method : after.methods) {
            byte[] oldCode = oldMethods.get(method.name + method.desc);
            if (Arrays.equals(oldCode, encodeMethod(method))) {
                continue;
            }
            if (method.name.startsWith("<")) {
                throw new UnsupportedChangeException("Robust does not patch " + name + "." + method.name);
            }
            fixedClass.getMethod(method.name, method.desc).getMethodInfo()
                    .addAttribute(newAnnotation(constants, oldCode == null ? Add.class : Modify.class));
        }
    }

    private static AttributeInfo newAnnotation(ConstPool constants, Class<?> type) {
        AnnotationsAttribute attribute = new AnnotationsAttribute(constants, AnnotationsAttribute.invisibleTag);
        attribute.addAnnotation(new Annotation(type.getName(), constants));
        return attribute;
    }

    /** Returns null if build has no class className. */
    private ClassNode readClass(String build, String className) throws IOException {
        Path file = getPath(build + ".classes").resolve(className.replace('.', '/') + ".class");
        if (!Files.exists(file)) {
            return null;
        }
        ClassNode node = new ClassNode();
        new ClassReader(Files.readAllBytes(file)).accept(node, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
        return node;
    }

    private static List<String> listFields(ClassNode node) {
        return node.fields.stream().map(field -> field.name + ":" + field.desc).toList();
    }

    /** Returns a class file with only method, whose bytes do not depend on the constant pool of its own class. */
    private static byte[] encodeMethod(MethodNode method) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(Opcodes.V1_8, 0, "Method", null, "java/lang/Object", null);
        method.accept(writer);
        return writer.toByteArray();
    }

    /** Runs command, which has the form "java -jar TOOL ARGUMENTS", with the tool that Robust put in toolDirectory. */
    private static void runTool(String command, Path toolDirectory) {
        String jar = Stream.of(Constants.LIB_NAME_ARRAY).filter(name -> command.contains(File.separator + name))
                .findFirst().orElseThrow();
        Path work = Path.of(Config.robustGenerateDirectory);
        String dex = work.resolve(Constants.CLASSES_DEX_NAME).toString();
        String smali = work.resolve("classout").toString();
        try (URLClassLoader tool = new URLClassLoader(new URL[] {toolDirectory.resolve(jar).toUri().toURL()},
                ClassLoader.getPlatformClassLoader())) {
            if (jar.startsWith("dx")) {
                runDx(tool, work.resolve(Constants.ZIP_FILE_NAME), dex);
            } else if (jar.startsWith("baksmali")) {
                runMain(tool.loadClass("org.jf.baksmali.main"), "-o", smali, dex);
            } else {
                String patchDex = work.resolve(Constants.PATACH_DEX_NAME).toString();
                runMain(tool.loadClass("org.jf.smali.main"), smali, "-o", patchDex);
            }
        } catch (IOException | ReflectiveOperationException e) {
            throw new LinkageError("run " + jar, e);
        }
    }

    private static void runMain(Class<?> mainClass, String... args) throws ReflectiveOperationException {
        mainClass.getMethod("main", String[].class).invoke(null, (Object) args);
    }

    /** Robust's dx rejects class files newer than Java 7, so their version is lowered first. */
    private static void runDx(ClassLoader tool, Path jar, String dex) throws IOException, ReflectiveOperationException {
        try (FileSystem archive = FileSystems.newFileSystem(jar)) {
            for (Path file : listFiles(archive.getPath("/"))) {
                byte[] classFile = Files.readAllBytes(file);
                classFile[7] = ClassFile.JAVA_7; // the low byte of major_version
                Files.write(file, classFile);
            }
        }
        Class<?> argumentsClass = tool.loadClass("com.android.dx.command.dexer.Main$Arguments");
        Object arguments = argumentsClass.getConstructor().newInstance();
        argumentsClass.getMethod("parse", String[].class)
                .invoke(arguments, (Object) new String[] {"--output=" + dex, jar.toString()});
        Object status = argumentsClass.getEnclosingClass().getMethod("run", argumentsClass).invoke(null, arguments);
        if (!status.equals(0)) {
            throw new IllegalStateException("dx exited with status " + status);
        }
    }
}
