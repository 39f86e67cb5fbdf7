package patchproof.loader;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

/** The methods of this process that have been hooked. Each now runs a bridge that calls dispatch. */
public final class Hooks {
    private static final Map<String, Hooks> all = new HashMap<String, Hooks>();

    private final Method original;
    private volatile Hook hook;

    private Hooks(Method original) {
        this.original = original;
    }

    /** Hooks the method that has the bridge's name and parameters, and keeps its code in the backup. */
    static synchronized void set(Class<?> target, String method, Class<?> bridges, Method backup, Hook hook)
            throws ReflectiveOperationException {
        String key = target.getName() + " " + method;
        if (!all.containsKey(key)) {
            Member bridge;
            Member old;
            if (method.startsWith("<init>")) {
                Constructor<?> only = bridges.getDeclaredConstructors()[0];
                bridge = only;
                old = target.getDeclaredConstructor(only.getParameterTypes());
            } else {
                Method only = bridges.getDeclaredMethods()[0];
                bridge = only;
                old = target.getDeclaredMethod(only.getName(), only.getParameterTypes());
            }
            Dalvik dalvik = new Dalvik();
            backup.setAccessible(true);
            dalvik.preserve(old, backup);
            all.put(key, new Hooks(backup));
            dalvik.replace(old, bridge);
            dalvik.shareTables(target, bridges);
        }
        all.get(key).hook = hook;
    }

    /** Lets every method run its own code again. */
    static synchronized void clear() {
        for (Hooks hooked : all.values()) {
            hooked.hook = null;
        }
    }

    private static synchronized Hooks find(String type, String method) {
        return all.get(type + " " + method);
    }

    public static Object dispatch(String type, String method, Object receiver, Object[] arguments) throws Throwable {
        Hooks hooked = find(type, method);
        Hook hook = hooked.hook;
        Hook.Call call = new Hook.Call(receiver, arguments);
        if (hook != null) {
            hook.before(call);
        }
        if (!call.skipOriginal) {
            call.result = hooked.runOriginal(call);
        }
        if (hook != null) {
            hook.after(call);
        }
        return call.result;
    }

    private Object runOriginal(Hook.Call call) throws Throwable {
        Object[] arguments = call.arguments;
        if (call.receiver != null) {
            arguments = new Object[call.arguments.length + 1];
            arguments[0] = call.receiver;
            System.arraycopy(call.arguments, 0, arguments, 1, call.arguments.length);
        }
        try {
            return original.invoke(null, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
