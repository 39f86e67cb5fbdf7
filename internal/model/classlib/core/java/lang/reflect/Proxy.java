package java.lang.reflect;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import patchproof.builtin.Host;

public class Proxy implements Serializable {
    protected InvocationHandler h;

    protected Proxy(InvocationHandler handler) { h = handler; }

    public static native boolean isProxyClass(Class<?> type);
    private static native Class<?> define(ClassLoader loader, Class<?>[] interfaces);
    private native Method method(int number);

    public static Class<?> getProxyClass(ClassLoader loader, Class<?>... interfaces) {
        if (loader == null) {
            loader = ClassLoader.getSystemClassLoader();
        }
        if (new HashSet<>(Arrays.asList(interfaces)).size() < interfaces.length) {
            throw new IllegalArgumentException("duplicate interface in list");
        }
        for (Class<?> type : interfaces) {
            if (!type.isInterface()) {
                throw new IllegalArgumentException(type + " is not an interface");
            }
            try {
                if (Class.forName(type.getName(), false, loader) == type) {
                    continue;
                }
            } catch (ClassNotFoundException e) {
                throw new IllegalArgumentException(type + " is not visible from class loader", e);
            }
            throw new IllegalArgumentException(type + " is not visible from class loader");
        }
        if (interfaces.length > 1) {
            checkReturnTypes(methodsOf(interfaces));
        }
        return define(loader, interfaces);
    }

    private static void checkReturnTypes(List<Method> all) {
        for (Method a : all) {
            for (Method b : all) {
                Class<?> x = a.getReturnType(), y = b.getReturnType();
                if (alike(a, b) && !x.isAssignableFrom(y) && !y.isAssignableFrom(x)
                        && !(x.isInterface() && y.isInterface())) {
                    throw new IllegalArgumentException("incompatible return types in proxied interfaces");
                }
            }
        }
    }

    public static Object newProxyInstance(ClassLoader loader, Class<?>[] interfaces, InvocationHandler handler) {
        try {
            return getProxyClass(loader, interfaces)
                    .getConstructor(InvocationHandler.class)
                    .newInstance(Objects.requireNonNull(handler));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static InvocationHandler getInvocationHandler(Object proxy) {
        if (!isProxyClass(proxy.getClass())) {
            throw new IllegalArgumentException("not a proxy instance");
        }
        return ((Proxy) proxy).h;
    }

    /** The body of every method of a proxy class. */
    protected static Object dispatch(Proxy proxy, int number, Object[] arguments) throws Throwable {
        Method method = proxy.method(number);
        try {
            return proxy.h.invoke(proxy, method, arguments.length == 0 && Host.api() >= 21 ? null : arguments);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            for (Method other : methodsOf(proxy.getClass().getInterfaces())) {
                if (alike(method, other) && !declares(other, e)) {
                    throw new UndeclaredThrowableException(e);
                }
            }
            throw declares(method, e) ? e : new UndeclaredThrowableException(e);
        }
    }

    private static boolean declares(Method method, Throwable thrown) {
        for (Class<?> declared : method.getExceptionTypes()) {
            if (declared.isInstance(thrown)) {
                return true;
            }
        }
        return false;
    }

    private static boolean alike(Method a, Method b) {
        return a.getName().equals(b.getName()) && Arrays.equals(a.getParameterTypes(), b.getParameterTypes());
    }

    private static List<Method> methodsOf(Class<?>[] interfaces) {
        List<Method> all = new ArrayList<>();
        for (Class<?> type : interfaces) {
            all.addAll(Arrays.asList(type.getMethods()));
        }
        return all;
    }
}
