package patchproof.mutation;

import android.app.Activity;
import android.app.Application;
import android.app.Instrumentation;
import android.content.Context;
import android.content.Intent;
import patchproof.probe.Members;

/** Flaws in how the framework creates the app's components. */
public final class Components {
    private Components() {}

    static void setInstrumentation(Instrumentation hook) throws ReflectiveOperationException {
        Members.set(Decorator.callActivityThread("currentActivityThread"), "mInstrumentation", hook);
    }

    public static class CrashesActivities extends Decorator {
        @Override
        void onPatchedStart(Application application, Context base) throws Exception {
            setInstrumentation(new Instrumentation() {
                @Override
                public Activity newActivity(ClassLoader loader, String name, Intent intent)
                        throws InstantiationException, IllegalAccessException, ClassNotFoundException {
                    return super.newActivity(loader, FLAWED ? intent.getStringExtra("realActivity") : name, intent);
                }
            });
        }
    }

    public static class UnparcelsWithBootLoader extends Decorator {
        @Override
        void onPatchedStart(Application application, Context base) throws Exception {
            setInstrumentation(new Instrumentation() {
                @Override
                public Activity newActivity(ClassLoader loader, String name, Intent intent)
                        throws InstantiationException, IllegalAccessException, ClassNotFoundException {
                    intent.setExtrasClassLoader(FLAWED ? Object.class.getClassLoader() : loader);
                    return super.newActivity(loader, intent.hasExtra("realActivity") ? null : name, intent);
                }
            });
        }
    }

    public static class KeepsPackageLoader extends Decorator {
        @Override
        void onPatchedStart(Application application, Context base) throws Exception {
            ClassLoader replacement = base.getClassLoader();
            Members.set(base, "mClassLoader", replacement);
            Members.set(Members.get(base, "mPackageInfo"), "mClassLoader", FLAWED ? originalLoader : replacement);
        }
    }

    public static class AttachesAfterProviders extends Decorator {
        @Override
        public void attach(final Application application, final Context base) {
            Task attach = new Task() {
                @Override
                void execute() throws Exception {
                    AttachesAfterProviders.super.attach(application, base);
                }
            };
            if (FLAWED) {
                attach.runAfterStartUp();
            } else {
                attach.run();
            }
        }
    }

    public static class PatchesMainProcessOnly extends Decorator {
        @Override
        public void attach(Application application, Context base) throws Exception {
            if (isMainProcess(base) || !FLAWED) {
                super.attach(application, base);
            }
        }
    }
}
