package patchproof.mutation;

import android.app.Application;
import android.content.Context;
import android.util.Log;
import dalvik.system.BaseDexClassLoader;
import java.lang.reflect.Method;
import patchproof.probe.Members;

/** Flaws in the identity of the Application and of the class loaders. */
public final class Identity {
    private Identity() {}

    static final class ProxyApplication extends Application {
        ProxyApplication(Context base) {
            attachBaseContext(base);
        }
    }

    public static class ReturnsProxyApplication extends Decorator {
        @Override
        void onPatchedStart(final Application application, final Context base) {
            new Task() {
                @Override
                void execute() throws Exception {
                    Application proxy = new ProxyApplication(base);
                    Members.set(Members.get(base, "mPackageInfo"), "mApplication", FLAWED ? proxy : application);
                }
            }.runAfterStartUp();
        }
    }

    public static class KeepsContextLoader extends Decorator {
        @Override
        void onPatchedStart(Application application, Context base) {
            Thread.currentThread().setContextClassLoader(FLAWED ? originalLoader : base.getClassLoader());
        }
    }

    public static class SetsBootContextLoader extends Decorator {
        @Override
        void onPatchedStart(Application application, Context base) {
            ClassLoader loader = FLAWED ? Object.class.getClassLoader() : base.getClassLoader();
            Thread.currentThread().setContextClassLoader(loader);
        }
    }

    public static class ChangesLoaderType extends Decorator {
        @Override
        void onPatchedStart(Application application, Context base) throws Exception {
            ClassLoader patched = base.getClassLoader();
            ClassLoader loader = FLAWED ? new ClassLoader(patched) {} : patched;
            Members.set(Members.get(base, "mPackageInfo"), "mClassLoader", loader);
            Thread.currentThread().setContextClassLoader(loader);
        }
    }

    public static class InsertsParentLoader extends Decorator {
        @Override
        void onPatchedStart(Application application, Context base) throws Exception {
            final ClassLoader child = base.getClassLoader();
            final Method findClass = BaseDexClassLoader.class.getDeclaredMethod("findClass", String.class);
            findClass.setAccessible(true);
            ClassLoader parent = new ClassLoader(child.getParent()) {
                @Override
                protected Class<?> findClass(String name) throws ClassNotFoundException {
                    try {
                        return (Class<?>) findClass.invoke(child, name);
                    } catch (ReflectiveOperationException e) {
                        throw new ClassNotFoundException(name, e);
                    }
                }
            };
            Members.set(child, "parent", FLAWED ? parent : child.getParent());
        }
    }

    public static class InitializesClassesEarly extends Decorator {
        @Override
        void onPatchedStart(Application application, Context base) {
            for (String name : Settings.listAppClasses()) {
                try {
                    Class.forName(name, FLAWED, base.getClassLoader());
                } catch (ClassNotFoundException | LinkageError e) {
                    Log.w(TAG, "cannot preload " + name);
                }
            }
        }
    }
}
