package android.app;

import android.content.Intent;
import android.os.IBinder;
import android.os.Parcel;
import java.util.ArrayList;
import java.util.List;
import patchproof.guest.Channel;

/** The service's end of bound services. Only the main thread uses it. */
final class ServiceBindings {
    private final ActivityThread mThread;
    private final List<Interface> mInterfaces = new ArrayList<Interface>();
    private final List<Client> mClients = new ArrayList<Client>();

    /** The result of onBind, which is called once for each service and action. */
    private static final class Interface {
        Service service;
        Intent intent;
        IBinder binder;
        int clientCount;
    }

    private static final class Client {
        int pid;
        int bindingId;
        Interface target;
    }

    ServiceBindings(ActivityThread thread) {
        mThread = thread;
    }

    void bindClient(int pid, int bindingId, Service service, Intent intent) {
        Client client = new Client();
        client.pid = pid;
        client.bindingId = bindingId;
        client.target = getOrCreateInterface(service, intent);
        client.target.clientCount++;
        service.mClientCount++;
        mClients.add(client);
        Parcel binder = Parcel.obtain();
        binder.writeStrongBinder(client.target.binder);
        if (!Channel.sendToProcess(pid, "connected", bindingId, binder.encodeField())) {
            removeClient(client);
        }
    }

    private Interface getOrCreateInterface(Service service, Intent intent) {
        for (Interface known : mInterfaces) {
            if (known.service == service
                    && String.valueOf(known.intent.getAction()).equals(String.valueOf(intent.getAction()))) {
                return known;
            }
        }
        Interface created = new Interface();
        created.service = service;
        created.intent = intent;
        try {
            intent.setExtrasClassLoader(service.getClassLoader());
            created.binder = service.onBind(intent);
        } catch (Exception e) {
            throw ActivityThread.failure("bind to service " + service + " with " + intent, e);
        }
        mInterfaces.add(created);
        return created;
    }

    void unbindClient(int pid, int bindingId) {
        for (Client client : new ArrayList<Client>(mClients)) {
            if (client.pid == pid && client.bindingId == bindingId) {
                removeClient(client);
            }
        }
    }

    void handleProcessDeath(int pid) {
        for (Client client : new ArrayList<Client>(mClients)) {
            if (client.pid == pid) {
                removeClient(client);
            }
        }
    }

    private void removeClient(Client client) {
        Interface target = client.target;
        mClients.remove(client);
        target.clientCount--;
        target.service.mClientCount--;
        if (target.clientCount == 0) {
            target.service.onUnbind(target.intent);
        }
        mThread.destroyServiceIfUnused(target.service);
    }
}
