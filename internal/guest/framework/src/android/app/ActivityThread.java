package android.app;

import android.content.BroadcastReceiver;
import android.content.ComponentName;
import android.content.ContentProvider;
import android.content.Context;
import android.content.ContextWrapper;
import android.content.Intent;
import android.content.pm.ApplicationInfo;
import android.content.pm.ProviderInfo;
import android.os.BinderProxy;
import android.os.Handler;
import android.os.Looper;
import android.util.SuperNotCalledException;
import com.android.internal.os.RuntimeInit;
import dalvik.system.VMRuntime;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import patchproof.guest.Channel;
import patchproof.guest.Fields;

/** The main thread of an app process. Its private members carry the names that patch loaders reflect on. */
public final class ActivityThread {
    private static ActivityThread sCurrentActivityThread;

    final Map<String, WeakReference<LoadedApk>> mPackages = new HashMap<String, WeakReference<LoadedApk>>();
    final Map<String, WeakReference<LoadedApk>> mResourcePackages = new HashMap<String, WeakReference<LoadedApk>>();
    final ArrayList<Application> mAllApplications = new ArrayList<Application>();
    final Map<String, Service> mServices = new HashMap<String, Service>();
    final Handler mH = new Handler();
    private final Map<String, ContentProvider> mProvidersByAuthority = new HashMap<String, ContentProvider>();
    private ServiceConnections mServiceConnections;
    private ServiceBindings mServiceBindings;
    AppBindData mBoundApplication;
    Application mInitialApplication;
    Instrumentation mInstrumentation;

    static final class AppBindData {
        LoadedApk info;
        String processName;
        ApplicationInfo appInfo;
        List<ProviderInfo> providers;
    }

    private ActivityThread() {}

    /** The arguments describe the device, the app and its providers, and end with the first delivery. */
    public static void main(String[] args) {
        Fields arguments = new Fields(args);
        Channel.open(arguments);
        RuntimeInit.commonInit();
        try {
            Looper.prepareMainLooper();
            ActivityThread thread = sCurrentActivityThread = new ActivityThread();
            AppBindData data = readBindData(arguments);
            // As on Android, the first delivery is queued before the app's code can post a message.
            thread.schedule(arguments.next(), arguments);
            thread.mH.post(new Runnable() {
                @Override
                public void run() {
                    Channel.listen();
                }
            });
            thread.handleBindApplication(data);
            Looper.loop();
            throw new RuntimeException("Main thread loop unexpectedly exited");
        } catch (Throwable e) {
            RuntimeInit.crash(e);
        }
    }

    public static ActivityThread currentActivityThread() {
        return sCurrentActivityThread;
    }

    public static Application currentApplication() {
        return sCurrentActivityThread.mInitialApplication;
    }

    public static String currentPackageName() {
        return sCurrentActivityThread.mBoundApplication.appInfo.packageName;
    }

    public static String currentProcessName() {
        return sCurrentActivityThread.mBoundApplication.processName;
    }

    public Application getApplication() {
        return mInitialApplication;
    }

    public Instrumentation getInstrumentation() {
        return mInstrumentation;
    }

    public String getProcessName() {
        return mBoundApplication.processName;
    }

    /** Queues a delivery from the guest for the main thread. Binder transactions do not involve that thread. */
    public void schedule(final String kind, final Fields delivery) {
        if (kind.equals("transact")) {
            BinderProxy.scheduleTransaction(delivery);
            return;
        }
        if (kind.equals("transacted")) {
            BinderProxy.handleReply(delivery);
            return;
        }
        if (kind.equals("died")) {
            BinderProxy.handleProcessDeath(Integer.parseInt(delivery.peek()));
        }
        mH.post(new Runnable() {
            @Override
            public void run() {
                deliver(kind, delivery);
            }
        });
    }

    private static AppBindData readBindData(Fields arguments) {
        AppBindData data = new AppBindData();
        data.processName = arguments.next();
        data.appInfo = new ApplicationInfo(arguments);
        data.providers = new ArrayList<ProviderInfo>();
        for (int count = arguments.nextInt(); count > 0; count--) {
            ProviderInfo provider = new ProviderInfo();
            provider.name = arguments.next();
            provider.authority = arguments.next();
            provider.packageName = data.appInfo.packageName;
            provider.processName = data.processName;
            provider.applicationInfo = data.appInfo;
            data.providers.add(provider);
        }
        return data;
    }

    private void handleBindApplication(AppBindData data) {
        mBoundApplication = data;
        VMRuntime.getRuntime().setTargetSdkVersion(data.appInfo.targetSdkVersion);
        System.setProperty("java.io.tmpdir", data.appInfo.dataDir.concat("/cache"));
        RuntimeStartup.describeApp(data.appInfo);
        data.info = new LoadedApk(this, data.appInfo);
        mPackages.put(data.appInfo.packageName, new WeakReference<LoadedApk>(data.info));
        mInstrumentation = new Instrumentation();
        Application app = data.info.makeApplication(false, null);
        mInitialApplication = app;
        for (int i = 0; i < data.providers.size(); i++) {
            installProvider(app, data.providers.get(i));
        }
        try {
            mInstrumentation.callApplicationOnCreate(app);
        } catch (Exception e) {
            throw failure("create application " + app.getClass().getName(), e);
        }
    }

    private void installProvider(Context context, ProviderInfo info) {
        ContentProvider provider;
        try {
            provider = (ContentProvider) context.getClassLoader().loadClass(info.name).newInstance();
            provider.attachInfo(context, info);
        } catch (Exception e) {
            throw failure("get provider " + info.name, e);
        }
        synchronized (mProvidersByAuthority) {
            for (String authority : info.authority.split(";")) {
                mProvidersByAuthority.put(authority, provider);
            }
        }
    }

    /** Returns null unless a provider of this process has authority. */
    public ContentProvider findLocalProvider(String authority) {
        synchronized (mProvidersByAuthority) {
            return mProvidersByAuthority.get(authority);
        }
    }

    synchronized ServiceConnections getServiceConnections() {
        if (mServiceConnections == null) {
            mServiceConnections = new ServiceConnections();
        }
        return mServiceConnections;
    }

    private ServiceBindings getServiceBindings() {
        if (mServiceBindings == null) {
            mServiceBindings = new ServiceBindings(this);
        }
        return mServiceBindings;
    }

    private void deliver(String kind, Fields delivery) {
        if (kind.equals("service")) {
            String token = delivery.next();
            handleServiceArgs(new Intent(delivery));
            Channel.send("@done", token, "0", null);
        } else if (kind.equals("receiver")) {
            String token = delivery.next();
            handleReceiver(new Intent(delivery), token);
        } else if (kind.equals("activity")) {
            String token = delivery.next();
            performLaunchActivity(new Intent(delivery));
            Channel.send("@done", token, "0", null);
        } else if (kind.equals("bind")) {
            int clientPid = delivery.nextInt();
            int bindingId = delivery.nextInt();
            Intent intent = new Intent(delivery);
            getServiceBindings().bindClient(clientPid, bindingId, getOrCreateService(intent), intent);
        } else if (kind.equals("unbind")) {
            getServiceBindings().unbindClient(delivery.nextInt(), delivery.nextInt());
        } else if (kind.equals("connected")) {
            getServiceConnections().handleConnected(delivery);
        } else if (kind.equals("died")) {
            int pid = delivery.nextInt();
            getServiceBindings().handleProcessDeath(pid);
            getServiceConnections().handleProcessDeath(pid);
        }
    }

    private Service getOrCreateService(Intent intent) {
        String name = intent.getComponent().getClassName();
        Service service = mServices.get(name);
        return service != null ? service : handleCreateService(name);
    }

    private Service handleCreateService(String name) {
        LoadedApk info = mBoundApplication.info;
        Service service;
        try {
            service = (Service) info.getClassLoader().loadClass(name).newInstance();
        } catch (Exception e) {
            throw failure("instantiate service " + name, e);
        }
        try {
            ContextImpl context = new ContextImpl(this, info);
            context.mOuterContext = service;
            service.attach(context, this, name, info.makeApplication(false, mInstrumentation));
            service.onCreate();
        } catch (Exception e) {
            throw failure("create service " + name, e);
        }
        mServices.put(name, service);
        return service;
    }

    private void handleServiceArgs(Intent intent) {
        Service service = getOrCreateService(intent);
        service.mStarted = true;
        try {
            intent.setExtrasClassLoader(service.getClassLoader());
            service.onStartCommand(intent, 0, service.nextStartId());
        } catch (Exception e) {
            throw failure("start service " + service + " with " + intent, e);
        }
    }

    /** Stops a service on the main thread, unless it has been started again after startId. */
    void scheduleStopService(final Service service, final int startId) {
        mH.post(new Runnable() {
            @Override
            public void run() {
                if (service.isLastStart(startId)) {
                    service.mStarted = false;
                    destroyServiceIfUnused(service);
                }
            }
        });
    }

    void destroyServiceIfUnused(Service service) {
        if (mServices.get(service.mClassName) != service || service.mStarted || service.mClientCount > 0) {
            return;
        }
        mServices.remove(service.mClassName);
        try {
            service.onDestroy();
        } catch (Exception e) {
            throw failure("stop service " + service, e);
        }
    }

    private void handleReceiver(Intent intent, String token) {
        String name = intent.getComponent().getClassName();
        LoadedApk info = mBoundApplication.info;
        ContextImpl context;
        BroadcastReceiver receiver;
        try {
            context = (ContextImpl) info.makeApplication(false, mInstrumentation).getBaseContext();
            // From Android 8 the loader is that of the Application's base context, which can have its own.
            ClassLoader loader = Channel.api >= Channel.OREO ? context.getClassLoader() : info.getClassLoader();
            intent.setExtrasClassLoader(loader);
            receiver = (BroadcastReceiver) loader.loadClass(name).newInstance();
        } catch (Exception e) {
            throw failure("instantiate receiver " + name, e);
        }
        receiver.setPendingResult(new BroadcastReceiver.PendingResult(token));
        try {
            receiver.onReceive(new ContextWrapper(context.mOuterContext), intent);
        } catch (Exception e) {
            throw failure("start receiver " + name, e);
        } finally {
            if (receiver.getPendingResult() != null) {
                receiver.getPendingResult().finish();
            }
        }
    }

    private void performLaunchActivity(Intent intent) {
        ComponentName component = intent.getComponent();
        LoadedApk info = mBoundApplication.info;
        ContextImpl context = new ContextImpl(this, info);
        ClassLoader loader = info.getClassLoader();
        if (Channel.api >= Channel.OREO) {
            context.mClassLoader = loader;
        }
        Activity activity;
        try {
            activity = mInstrumentation.newActivity(loader, component.getClassName(), intent);
            intent.setExtrasClassLoader(loader);
        } catch (Exception e) {
            throw failure("instantiate activity " + component, e);
        }
        try {
            context.mOuterContext = activity;
            activity.attach(context, info.makeApplication(false, mInstrumentation), intent);
            mInstrumentation.callActivityOnCreate(activity, null);
            if (!activity.mCalled) {
                throw new SuperNotCalledException(
                        "Activity {" + component.flattenToShortString() + "} did not call through to super.onCreate()");
            }
            activity.performResume();
        } catch (SuperNotCalledException e) {
            throw e;
        } catch (Exception e) {
            throw failure("start activity " + component, e);
        }
    }

    /** Wraps an Exception as the framework does. An Error, such as a LinkageError, is never wrapped. */
    static RuntimeException failure(String action, Exception cause) {
        return new RuntimeException("Unable to " + action + ": " + cause, cause);
    }
}
